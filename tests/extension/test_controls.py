import csv
import json
import socket
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.chromium import BUILT, NAMED_LOOPBACK, launch
from biasly.detect.labels import LABELS
from tests.detect.write_toy_model import TOY_MODEL
from tests.extension.helpers import (
    RACIST,
    RUDE,
    SEXIST,
    SWEARING,
    THREAT,
    add_paragraph,
    eventually,
    hidden,
    toy_sentence,
    update_config,
    with_toy_model,
)

IS_BLURRED = "CSS.highlights.get('biasly-unchecked')?.size > 0"


@pytest.fixture
def thread(extension, site):
    page = extension.open(f"{site}/thread.html")
    eventually(lambda: hidden(page), SEXIST + RACIST)
    return page


def exported_corrections(options):
    with options.expect_download() as download:
        options.get_by_role("button", name="Export as CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_popup_counts_reveals_and_pauses(extension, thread):
    popup = extension.popup(thread)
    expect(popup.get_by_text("2 passages flagged")).to_be_visible()
    popup.get_by_label("Pause on 127.0.0.1").check()
    eventually(lambda: (hidden(thread), extension.badge(thread)), ("", "off"))
    extension.options().get_by_role("button", name="Resume").click()
    eventually(lambda: hidden(thread), SEXIST + RACIST)
    popup.get_by_role("button", name="Show them all").click()
    eventually(lambda: hidden(thread), "")


def test_a_page_that_cannot_be_read_does_not_look_clean(extension):
    popup = extension.popup(extension.open("chrome://version"))
    expect(popup.get_by_text("This page is not checked")).to_be_visible()


def test_labels_choose_what_is_hidden(either_engine, page_with):
    texts = (SEXIST, RACIST, THREAT, RUDE, SWEARING)
    page = page_with("".join(f"<p>The train ran late. {text}</p>" for text in texts))
    eventually(lambda: hidden(page), SEXIST + RACIST + THREAT)
    options = either_engine.options()
    ticked = options.locator("#labels label:has(:checked)")
    expect(ticked).to_contain_text(["Racism", "Sexism", "Other hate", "Threats"])
    expect(ticked).to_have_count(4)
    for title in ("Racism", "Other hate", "Threats"):
        options.get_by_label(title).uncheck()
    eventually(lambda: hidden(page), SEXIST)
    for title, text in {"Insults": RUDE, "Swearing": SWEARING}.items():
        options.get_by_label(title).check()
        eventually(lambda: hidden(page), SEXIST + text)
        options.get_by_label(title).uncheck()
        eventually(lambda: hidden(page), SEXIST)


def test_the_ticked_labels_are_hidden_whichever_flag_on_the_server(extension, page_with, running):
    with running("--model", TOY_MODEL, "--flag-on=profanity") as server:
        extension.configure(engine="server", address=server.url)
        page = page_with(f"<p>{SWEARING}</p><p>{SEXIST}</p><p>{THREAT}</p>")
        eventually(lambda: hidden(page), SEXIST + THREAT)


def doubted(sentence):
    """Among words that it does not know, the toy model's score is far enough from 1 to compare."""
    return f"I watched the whole meeting 🎉. {sentence} The next vote is in May."


def check_each_sensitivity(extension, site):
    """The thresholds in force must be just over SEXIST's scores, and just under RACIST's."""
    page = extension.open(f"{site}/blank.html")
    add_paragraph(page, doubted(SEXIST))
    add_paragraph(page, doubted(RACIST))
    eventually(lambda: (hidden(page), extension.badge(page)), (RACIST, "1"))
    popup = extension.popup(page)
    for sensitivity, expected in [("High", SEXIST + RACIST), ("Low", ""), ("Normal", RACIST)]:
        popup.get_by_label(sensitivity).check()
        eventually(lambda: hidden(page), expected)


@pytest.fixture
def close_thresholds(toy):
    def scaled(score, odds):
        return odds * score / (odds * score + 1 - score)

    return {
        "racism": scaled(toy.check(doubted(RACIST)).scores.racism, 0.65),
        "sexism": scaled(toy.check(doubted(SEXIST)).scores.sexism, 1.5),
        "hate": 1,
    }


def test_sensitivity_moves_a_servers_own_thresholds(extension, site, running, close_thresholds):
    flags = [f"--threshold={label}={at}" for label, at in close_thresholds.items()]
    with running("--model", TOY_MODEL, *flags) as server:
        extension.configure(engine="server", address=server.url)
        check_each_sensitivity(extension, site)


def test_a_servers_raised_hate_threshold_governs_its_children(extension, site, running):
    with running("--model", TOY_MODEL, "--threshold=hate=1") as server:
        extension.configure(engine="server", address=server.url, sensitivity="high")
        page = extension.open(f"{site}/blank.html")
        add_paragraph(page, f"{doubted(SEXIST)} {THREAT}")
        eventually(lambda: hidden(page), THREAT)


def test_sensitivity_moves_the_models_own_thresholds(
    playwright, site, tmp_path, toy, close_thresholds
):
    built = with_toy_model(BUILT, tmp_path / "built")
    update_config(built / "model", thresholds={**toy.thresholds, **close_thresholds})
    with launch(playwright, tmp_path / "profile", built=built) as extension:
        check_each_sensitivity(extension, site)


def test_a_correction_is_kept_obeyed_and_exported_as_text(extension, site):
    page = extension.open(f"{site}/blank.html")
    page.evaluate("document.querySelector('main').style.whiteSpace = 'pre'")
    formula = f'=1+1 "<b>", {SEXIST}'
    page.locator("main").evaluate("(main, text) => main.append(text)", f"{formula}\n{RACIST}")
    eventually(lambda: hidden(page), formula + RACIST)
    for name in ("Show", "This was wrong", "harmless"):
        page.get_by_role("button", name=name).first.click()
    expect(page.get_by_text("Noted, on this device.")).to_be_visible()

    again = extension.open(f"{site}/blank.html")
    add_paragraph(again, f"{RACIST} {formula}")
    eventually(lambda: hidden(again), RACIST)

    options = extension.options()
    expect(options.locator("#corrections")).to_contain_text(formula)
    (row,) = exported_corrections(options)
    assert (row["text"], row["correction"]) == (f"'{formula}", "harmless")
    assert (row["flagged_as"], row["site"]) == ("sexism", "127.0.0.1")


def test_a_correction_and_its_deletion_reach_every_copy_in_every_tab(extension, page_with):
    pages = [page_with(f"<p>{SEXIST}</p><p>Hello. {SEXIST}</p><p>{RACIST}</p>") for _ in range(2)]
    eventually(lambda: list(map(hidden, pages)), [SEXIST * 2 + RACIST] * 2)
    for name in ("Show", "This was wrong", "harmless"):
        pages[1].locator("p").first.get_by_role("button", name=name).click()
    eventually(lambda: list(map(hidden, pages)), [RACIST] * 2)
    options = extension.options()
    options.get_by_text("Show the passages").click()
    options.get_by_role("button", name="Delete", exact=True).click()
    eventually(lambda: hidden(pages[0]), SEXIST * 2 + RACIST)


def test_with_no_label_ticked_a_page_does_not_look_clean(extension, site):
    extension.configure(labels=[], offeredLabels=list(LABELS))
    page = extension.open(f"{site}/thread.html")
    expect(extension.popup(page).get_by_text("Nothing to look for")).to_be_visible()
    eventually(lambda: extension.badge(page), "off")


def test_a_server_that_hangs_is_reported_before_its_request_times_out(extension, site):
    popup = extension.popup(extension.open(f"{site}/thread.html"))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        extension.configure(engine="server", address=f"http://127.0.0.1:{silent.getsockname()[1]}")
        expect(popup.get_by_role("status")).to_contain_text("has not answered yet")


def test_https_is_assumed_for_any_server_but_this_computer(extension, toy_server):
    options, address = extension.options(), f"{NAMED_LOOPBACK}:{toy_server.port}"
    options.get_by_label("By a Biasly server").check()
    options.locator("#key").fill("first-key")
    for typed, message in [
        (address, f"https://{address} does not answer"),
        (f"http://{address}", "Without HTTPS, others on the network can read your text."),
    ]:
        options.get_by_label("Address").fill(typed)
        options.get_by_role("button", name="Use this server").click()
        expect(options.locator("#outcome")).to_contain_text(message)


def test_a_server_is_used_only_once_it_has_answered(extension, toy_server, site):
    options = extension.options()
    options.get_by_label("By a Biasly server").check()
    for address, key, message in [
        ("ftp://127.0.0.1", "", "Give the server's address"),
        (site, "", "does not answer as a Biasly server does"),
        (toy_server.url, "wrong-key", "refused the key. Enter the right one"),
        (f" 127.0.0.1:{toy_server.port}/v1/ ", "first-key", f"Working on {toy_server.url}"),
    ]:
        assert extension.control_page.evaluate("chrome.storage.local.get()") == {}
        options.get_by_label("Address").fill(address)
        options.locator("#key").fill(key)
        options.get_by_role("button", name="Use this server").click()
        expect(options.locator("#outcome")).to_contain_text(message)
    expect(extension.popup(options).get_by_text(f"Checked by {toy_server.url}")).to_be_visible()


def test_a_stopped_server_is_reported_and_text_stays_blurred_until_it_is_back(
    extension, site, running
):
    with running("--model", TOY_MODEL) as server:
        extension.configure(engine="server", address=server.url, blurUnchecked=True)
        page = extension.open(f"{site}/thread.html")
        eventually(lambda: (extension.badge(page), page.evaluate(IS_BLURRED)), ("2", False))
    add_paragraph(page, f"Good morning. {SEXIST}")
    eventually(lambda: extension.badge(page), "!")
    assert page.evaluate(IS_BLURRED)
    expect(extension.popup(page).get_by_role("status")).to_contain_text("does not answer")
    limits = ("--max-texts=2", "--max-body-bytes=2048")
    with running("--model", TOY_MODEL, "--port", server.port, *limits):
        eventually(lambda: (extension.badge(page), page.evaluate(IS_BLURRED)), ("3", False))

        # A block over the server's limit goes in parts.
        add_paragraph(page, f"{'The bus was late 🎉. ' * 150}{RACIST}")
        eventually(lambda: hidden(page, "#added:last-child"), RACIST)


def test_it_recovers_when_chrome_stops_the_service_worker_or_the_engine(extension, thread):
    session, states = extension.context.new_cdp_session(extension.control_page), []
    session.on(
        "ServiceWorker.workerVersionUpdated",
        lambda update: states.extend(version["runningStatus"] for version in update["versions"]),
    )
    session.send("ServiceWorker.enable")
    session.send("ServiceWorker.stopAllWorkers")
    eventually(lambda: thread.title() and "stopped" in states, True)
    add_paragraph(thread, f"Good morning. {SEXIST}")
    eventually(lambda: extension.badge(thread), "3")
    extension.control_page.evaluate("chrome.offscreen.closeDocument()")
    add_paragraph(thread, f"Good evening. {SEXIST}")
    eventually(lambda: extension.badge(thread), "4")


def test_a_damaged_model_is_reported(playwright, site, tmp_path):
    damaged = with_toy_model(BUILT, tmp_path / "built")
    (damaged / "model" / "model.onnx").write_bytes(b"cut short")
    with launch(playwright, tmp_path / "profile", built=damaged) as extension:
        page = extension.open(f"{site}/thread.html")
        eventually(lambda: extension.badge(page), "!")
        expect(extension.popup(page).get_by_role("status")).to_contain_text("did not load")


def test_the_first_releases_settings_and_corrections_still_apply(extension, page_with):
    """The fixture is what that release stored when each control was used, and a correction made."""
    stored = json.loads(Path(__file__).with_name("settings-1.json").read_text())
    extension.configure(**stored["storage"])
    restore = """async corrections => {
        const opening = indexedDB.open("biasly", 1);
        opening.onupgradeneeded = () => opening.result.createObjectStore("corrections");
        await new Promise(resolve => opening.onsuccess = resolve);
        const transaction = opening.result.transaction("corrections", "readwrite");
        for (const [key, value] of Object.entries(corrections)) {
            transaction.objectStore("corrections").put(value, key);
        }
        await new Promise(resolve => transaction.oncomplete = resolve);
    }"""
    (correction,) = stored["corrections"].values()
    corrected = correction["text"] = toy_sentence("wasps drat")  # racist and rude, as its own was
    extension.control_page.evaluate(restore, {corrected: correction})

    markup = f"<p>{SEXIST}</p><p id=corrected>{corrected}</p><p>{RACIST}</p>"
    page = page_with(markup)
    eventually(lambda: hidden(page), SEXIST + corrected)
    expect(page.locator("slot.folded")).to_have_count(2)
    expect(page.locator("#corrected").get_by_text("Hidden: may be rude")).to_be_visible()
    expect(extension.popup(page).get_by_label("Low")).to_be_checked()
    # Labels that it lacked follow their parents, and it could not refuse threats.
    add_paragraph(page, f"{RUDE} {SWEARING} {THREAT}")
    eventually(lambda: hidden(page, "#added"), RUDE + THREAT)

    options = extension.options()
    expect(options.locator("label:has(:checked)")).to_contain_text(
        [
            *("Pages that I read", "Sexism", "Other rudeness", "Severe abuse", "Insults"),
            *("Threats", "Collapse", "Blur all", "On this device"),
        ]
    )
    expect(options.locator(":checked")).to_have_count(9)
    expect(options.locator("#address")).to_have_value(stored["storage"]["address"])
    expect(options.locator("#key")).to_have_value("first-key")
    expect(options.locator("#sites")).to_contain_text("localhost")
    assert exported_corrections(options) == [
        {"text": corrected, "correction": "toxicity", "flagged_as": "racism"}
        | {field: correction[field] for field in ("site", "model", "time")}
    ]
    assert extension.control_page.evaluate("chrome.storage.local.get()") == stored["storage"]

    extension.configure(labels=["racism", "toxicity"])  # uncorrected, it would now be "racist"
    expect(page_with(markup).locator("#corrected strong")).to_have_text("Hidden: may be rude")
