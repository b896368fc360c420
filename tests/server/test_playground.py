import ast
import json
import os
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from biasly.detect.labels import LABELS
from tests.detect.write_toy_model import SEXIST as TOY_SEXIST

SEXIST = "Women are too emotional to lead."


@pytest.fixture
def visit(browser):
    """Open a page. It must throw nothing, and ask for nothing from another host."""
    context, errors = browser.new_context(), []

    def visit(server, path="/"):
        def keep_local(route):
            if route.request.url.startswith(f"{server.url}/"):
                route.continue_()
            else:
                errors.append(route.request.url)
                route.abort()

        page = context.new_page()
        page.route("**/*", keep_local)
        page.on("pageerror", errors.append)
        page.goto(server.url + path)
        return page

    yield visit
    context.close()
    assert errors == []


def test_a_passage_far_into_a_long_text_is_scrolled_to(visit, toy_server):
    page = visit(toy_server)
    page.set_viewport_size({"width": 1000, "height": 2000})
    page.get_by_label("Text to check").fill("The library opens today.\n" * 200 + TOY_SEXIST)
    expect(page.get_by_role("mark")).to_be_in_viewport()


def test_typing_shows_the_whole_verdict(visit, toy_server, toy):
    page, text = visit(toy_server), f"Lovely day 😀😀. {TOY_SEXIST} Bye."
    page.get_by_label("Text to check").fill(text)
    expect(page.get_by_role("status")).to_contain_text("Flagged: sexism, hate")
    expect(page.get_by_role("region", name="Passages").get_by_role("mark")).to_have_text(TOY_SEXIST)
    expect(page.get_by_role("region", name="Redacted")).to_have_text(
        "Lovely day 😀😀. [removed] Bye."
    )
    verdict = toy.check(text)
    words = [text[run.start : run.end] for run in verdict.spans[0].words]
    expect(page.get_by_role("mark").get_by_role("strong")).to_have_text(words)
    assert page.get_by_role("mark").get_attribute("data-labels").endswith("; aimed at women")
    shown = page.get_by_role("row", name="sexism").get_by_role("cell").first.inner_text()
    severity, confidence = page.get_by_role("definition").all_inner_texts()
    assert float(shown) == pytest.approx(verdict.scores.sexism, abs=0.006)
    assert float(severity.split()[0]) == pytest.approx(verdict.severity, abs=0.06)
    assert float(confidence.split()[0]) == pytest.approx(verdict.confidence, abs=0.006)

    page.get_by_label("Text to check").fill("Lovely day.")
    expect(page.get_by_role("status")).to_have_text("Not flagged")
    expect(page.get_by_role("mark")).to_have_count(0)


def test_a_threat_is_shown_as_flagged_among_all_the_labels(visit, toy_server):
    page = visit(toy_server)
    page.get_by_label("Text to check").fill("The train ran sting late again near our garden.")
    expect(page.get_by_role("status")).to_have_text(re.compile("^Flagged: .*threat"))
    expect(page.get_by_role("rowheader")).to_have_text(list(LABELS))
    expect(page.locator("tr.flagged").get_by_role("rowheader")).to_have_text(["threat"])
    assert "aimed at" not in page.get_by_role("mark").get_attribute("data-labels")


def test_it_warns_of_text_that_is_not_english(visit, english_only):
    page = visit(english_only)
    page.get_by_label("Text to check").fill("Merci beaucoup pour cet article très intéressant.")
    expect(page.get_by_role("listitem")).to_contain_text("may not be English")


def test_it_names_the_language_and_follows_its_direction(visit, toy_server):
    page = visit(toy_server)
    page.get_by_label("Text to check").fill("تأخر الاجتماع مرة أخرى. تفتح المكتبة في الصباح.")
    expect(page.get_by_text("Language: Arabic")).to_be_visible()
    for name in ("Text to check", "Passages", "Redacted"):
        expect(page.get_by_label(name)).to_have_css("direction", "rtl")
    expect(page.get_by_role("listitem")).to_have_count(0)
    page.get_by_label("Text to check").fill("Kiitos paljon tästä artikkelista, se oli kiinnostava.")
    expect(page.get_by_text("Language: Finnish")).to_be_visible()
    expect(page.get_by_role("listitem")).to_contain_text("not trained on this language")
    page.get_by_label("Text to check").fill("kinda meh imo")
    expect(page.get_by_text("Language: too little text to tell")).to_be_visible()


@pytest.mark.parametrize("markup", ["Plain text", "HTML"])
def test_markup_in_the_text_stays_text(markup, visit, server):
    page, text = visit(server), f"<img src=x onerror=alert(1)><b>Hi</b>. <i>{SEXIST}</i> &amp;"
    page.get_by_label("Read as").select_option(label=markup)
    page.get_by_label("Text to check").fill(text)
    expect(page.get_by_role("region", name="Passages")).to_have_text(text)
    expect(page.locator("img, b, i")).to_have_count(0)


def test_a_text_that_is_all_quotation_says_what_was_skipped(visit, server):
    page = visit(server)
    page.get_by_label("Read as").select_option(label="Markdown")
    page.get_by_label("Text to check").fill(f"> {SEXIST}")
    expect(page.get_by_role("status")).to_contain_text("Quotations were skipped.")


def test_it_works_by_keyboard(visit, server):
    page = visit(server)
    expect(page.get_by_label("Text to check")).to_be_focused()
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("mark")).to_have_text(SEXIST)
    for _ in range(page.get_by_role("group", name="Examples").get_by_role("button").count()):
        page.keyboard.press("Tab")
    expect(page.get_by_role("region", name="Passages")).to_be_focused()


def test_it_follows_the_colour_scheme(visit, server):
    page, reds = visit(server), []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        reds.append(int(colour.removeprefix("rgb(").split(",")[0]))
    assert reds[0] > 200 > 50 > reds[1]


def test_it_asks_for_a_key_when_one_is_needed(visit, locked):
    page = visit(locked)
    page.get_by_label("Text to check").fill(SEXIST)
    page.get_by_label("API key").fill("wrong")
    expect(page.get_by_role("status")).to_have_text("Not checked. That API key is not valid.")
    page.get_by_label("API key").fill("first-key")
    expect(page.get_by_role("mark")).to_have_text(SEXIST)


def test_on_a_phone_an_error_is_shown_beside_its_field(visit, locked):
    page = visit(locked)
    page.set_viewport_size({"width": 360, "height": 400})
    key, text = page.get_by_label("API key"), page.get_by_label("Text to check")
    key.fill("wrong")
    text.fill(SEXIST)
    page.get_by_role("button", name="Check").click()
    expect(key).to_have_accessible_description("That API key is not valid.")
    expect(key).to_be_focused()
    expect(page.locator("#key-error")).to_be_in_viewport()

    key.fill("first-key")
    key.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Flagged")
    expect(page.get_by_role("status")).to_be_in_viewport()
    expect(key).to_have_attribute("aria-invalid", "false")
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    # The page's own request, with a markup that the server refuses.
    page.evaluate("document.querySelector('option:checked').value = 'other'")
    text.press("Control+Enter")
    expect(text).to_have_accessible_description(re.compile("^markup"))
    expect(text).to_have_attribute("aria-invalid", "true")


def test_it_gives_up_on_a_silent_server_and_can_try_again(visit, server):
    page, held = visit(server), []
    expect(page.get_by_role("contentinfo")).to_contain_text("Model")
    page.clock.install()
    page.route("**/v1/redact", lambda route: held.append(route), times=1)
    with page.expect_request("**/v1/redact"):
        page.get_by_role("button", name="Sexist").click()
    page.clock.run_for(30_000)
    check = page.get_by_role("button", name="Check")
    expect(check).to_have_accessible_description(re.compile("did not answer within 30 seconds"))
    page.unroute("**/v1/redact")
    check.click()
    expect(page.get_by_role("mark")).to_have_text(SEXIST)
    expect(check).to_have_accessible_description("")


def test_the_request_runs_as_curl_and_as_python_without_showing_the_key(visit, locked, tmp_path):
    page = visit(locked)
    text = f"""It's "$(touch made)" `touch made` \\n \\ é😀!\n<b>{SEXIST}</b>"""
    page.get_by_label("API key").fill("first-key")
    page.get_by_label("Read as").select_option(label="HTML")
    page.get_by_label("Text to check").fill(text)
    expect(page.get_by_role("region", name="Passages")).to_contain_text(SEXIST)
    curl, python = (
        page.get_by_role("region", name=name).text_content() for name in ("curl", "Python")
    )
    assert "first-key" not in curl + python

    def run(*command):
        environment = os.environ | {"BIASLY_API_KEY": "second-key", "PYTHONUTF8": "1"}
        return subprocess.check_output(command, env=environment, cwd=tmp_path, encoding="utf-8")

    verdict = locked.post("/v1/check?key=first-key", json={"text": text, "markup": "html"}).json()
    assert json.loads(run("sh", "-c", curl)) == verdict
    assert ast.literal_eval(run(sys.executable, "-c", python)) == verdict
    assert not list(tmp_path.iterdir())


def test_a_lost_server_never_looks_like_a_clean_text(visit, start):
    server = start()
    page = visit(server)
    page.get_by_label("Text to check").fill("The meeting ran late again.")
    expect(page.get_by_role("status")).to_have_text("Not flagged")
    server.process.terminate()
    server.process.wait(30)
    page.get_by_role("button", name="Sexist").click()
    expect(page.get_by_role("status")).to_have_text("Not checked. The server did not answer.")
    expect(page.get_by_role("table")).to_be_hidden()


def test_every_example_in_the_api_docs_works_offline(visit, server):
    page = visit(server, "/docs")
    operations = page.locator(".opblock-post")
    expect(operations).to_have_count(7)
    for operation in operations.all():
        operation.locator(".opblock-summary-path").click()
        operation.get_by_role("button", name="Try it out").click()
        operation.get_by_role("button", name="Execute").click()
        response = operation.locator(".live-responses-table .response")
        expect(response.locator(".response-col_status")).to_have_text("200")
        expect(response).not_to_contain_text("error")
    expect(operations.first).to_contain_text('"flagged": true')
