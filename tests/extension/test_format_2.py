"""The extension with a format 2 model, which has every label and reads any script."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from benchmarks.chromium import BUILT, launch
from tests.detect.write_toy_model import TOY_MODEL
from tests.extension.helpers import (
    OTHER_SCRIPTS,
    add_paragraph,
    eventually,
    hidden,
    toy_sentence,
    underlined,
)

SEXIST, RACIST, THREAT = map(toy_sentence, ("moths", "wasps", "sting"))


@pytest.fixture(scope="module")
def installed(playwright, tmp_path_factory):
    built = shutil.copytree(BUILT, tmp_path_factory.mktemp("toy") / "built")
    shutil.copytree(TOY_MODEL, built / "model", dirs_exist_ok=True)
    with launch(playwright, tmp_path_factory.mktemp("profile"), built=built) as extension:
        yield extension


@pytest.fixture(scope="module")
def toy_server(running):
    with running("--model", TOY_MODEL) as server:
        yield server


@pytest.fixture(params=["device", "server"])
def either_engine(request, extension):
    if request.param == "server":
        extension.configure(engine="server", address=request.getfixturevalue("toy_server").url)
    return extension


def page_of(extension, site, *paragraphs):
    page = extension.open(f"{site}/blank.html")
    for text in paragraphs:
        add_paragraph(page, text)
    return page


def test_labels_choose_what_is_hidden(either_engine, site):
    others = {"Insults": toy_sentence("drat"), "Swearing": toy_sentence("blast")}
    texts = [SEXIST, RACIST, THREAT, *others.values()]
    page = page_of(either_engine, site, *(f"The train ran late. {text}" for text in texts))
    eventually(lambda: hidden(page), SEXIST + RACIST + THREAT)
    options = either_engine.options()
    expect(options.locator("#labels label:has(:checked)")).to_contain_text(
        ["Racism", "Sexism", "Other hate", "Threats"]
    )
    expect(options.locator("#labels :checked")).to_have_count(4)
    for title in ("Racism", "Other hate", "Threats"):
        options.get_by_label(title).uncheck()
    eventually(lambda: hidden(page), SEXIST)
    for title, text in others.items():
        checkbox = options.get_by_label(re.compile(f"{title}(?! and rudeness)"))
        checkbox.check()
        eventually(lambda: hidden(page), SEXIST + text)
        checkbox.uncheck()
        eventually(lambda: hidden(page), SEXIST)


def test_the_ticked_labels_are_hidden_whichever_flag_on_the_server(extension, site, running):
    with running("--model", TOY_MODEL, "--flag-on=profanity") as server:
        extension.configure(engine="server", address=server.url)
        page = page_of(extension, site, toy_sentence("blast"), SEXIST, THREAT)
        eventually(lambda: hidden(page), SEXIST + THREAT)


def test_labels_that_the_first_release_lacked_follow_their_parents_or_defaults(extension, site):
    extension.configure(labels=["toxicity"])
    insult = toy_sentence("drat")
    page = page_of(extension, site, SEXIST, insult, THREAT)
    eventually(lambda: hidden(page), insult + THREAT)
    ticked = extension.options().locator("#labels label:has(:checked)")
    expect(ticked).to_contain_text(["Insults and rudeness", "Severe abuse", "Insults", "Threats"])
    expect(ticked).to_have_count(4)


def test_the_offending_sentence_is_hidden_in_any_script(either_engine, site):
    page = page_of(either_engine, site, *map("".join, OTHER_SCRIPTS.values()))
    eventually(lambda: hidden(page), "".join(sexist for _, sexist in OTHER_SCRIPTS.values()))


def test_on_a_right_to_left_page_each_text_keeps_its_own_direction(extension, site):
    harmless, sexist = OTHER_SCRIPTS["ar"]
    page = extension.open(f"{site}/blank.html")
    page.evaluate("document.dir = 'rtl'; document.body.innerHTML = '<textarea dir=auto cols=60>'")
    add_paragraph(page, sexist)
    expect(page.get_by_text("Hidden: may be")).to_have_css("direction", "ltr")
    page.fill("textarea", harmless + sexist)
    eventually(lambda: underlined(page), [sexist])
    expect(page.get_by_text("This may read as")).to_have_css("direction", "ltr")
    expect(page.locator("q")).to_have_css("direction", "rtl")
    expect(page.locator(".mirror")).to_have_css("unicode-bidi", "plaintext")


def test_a_long_sentence_without_spaces_is_shortened_in_the_panel(extension, site):
    extension.configure(labels=["toxicity", "insult"])
    page = extension.open(f"{site}/thread.html")
    page.fill("textarea", "今天的会议又开得很晚，drat，我们的火车也来晚了，图书馆明天很早就开门。")
    expect(page.locator("q")).to_have_text(re.compile("^今天.* … .*开门。$"))
