import pytest
from playwright.sync_api import expect

from tests.extension.helpers import RACIST, SEXIST, eventually, underlined

DRAFT = f"Thanks 🎉 for this. {SEXIST} See you there."
EDITORS = {
    "textarea": "<textarea id=field cols=60 rows=4></textarea>",
    "contenteditable": "<div id=field contenteditable></div>",
    "in a dialog": "<dialog><textarea id=field cols=60 rows=4></textarea></dialog>",
    "in a shadow root": "<div><template shadowrootmode=open><p id=field contenteditable>",
}


def open_with(extension, site, markup):
    page = extension.open(f"{site}/blank.html")
    page.locator("main").evaluate(
        "(main, html) => { main.setHTMLUnsafe(html); main.querySelector('dialog')?.showModal() }",
        markup,
    )
    return page


def written(page):
    return page.locator("#field").evaluate("field => field.value ?? field.textContent")


@pytest.mark.parametrize("kind", EDITORS)
def test_a_sentence_is_underlined_removed_and_brought_back(either_engine, site, kind):
    page = open_with(either_engine, site, EDITORS[kind])
    page.locator("#field").press_sequentially(DRAFT)
    eventually(lambda: underlined(page), [SEXIST])
    expect(page.get_by_role("status")).to_contain_text("This may read as sexist. Severity")
    page.get_by_role("button", name="Remove it").click()
    eventually(lambda: written(page).replace("\xa0", " "), "Thanks 🎉 for this. See you there.")
    assert underlined(page) == []
    page.keyboard.press("Control+z")
    eventually(lambda: written(page), DRAFT)
    eventually(lambda: underlined(page), [SEXIST])


def test_the_panel_marks_the_words_and_names_the_group(either_engine, site):
    page = open_with(either_engine, site, EDITORS["textarea"])
    page.fill("#field", DRAFT)
    panel = page.get_by_role("status")
    expect(panel).to_contain_text("It seems aimed at women.")
    expect(panel.locator("q")).to_have_text(SEXIST)
    expect(panel.locator("q b").first).to_contain_text("Women")


def test_the_marked_words_of_a_long_sentence_are_in_view(extension, site):
    page = open_with(extension, site, EDITORS["textarea"])
    opening = "I watched the whole long meeting on the council website last night and I think that"
    page.fill("#field", f"{opening} women are too stupid to vote.")
    quote = page.get_by_role("status").locator("q")
    expect(quote).to_contain_text("I watched the whole …")
    expect(quote.locator("b").last).to_be_in_viewport(ratio=1)


def test_an_editors_markup_is_untouched_and_a_fix_clears_the_mark(extension, site):
    markup = "<p>Hello.</p><p><b>Women</b> are too emotional to lead.</p>"
    page = open_with(extension, site, f"<div id=field contenteditable>{markup}</div>")
    page.focus("#field")
    eventually(lambda: underlined(page), [SEXIST])
    assert page.inner_html("#field") == markup
    page.fill("#field", "The chair did well.")
    expect(page.get_by_role("status")).to_have_count(0)
    assert underlined(page) == []


def test_posting_is_not_blocked_and_clears_the_mark(extension, site):
    page = extension.open(f"{site}/thread.html")
    page.fill("textarea", DRAFT)
    eventually(lambda: underlined(page), [SEXIST])
    page.get_by_role("button", name="Post").click()
    assert page.evaluate("posted") == DRAFT
    eventually(lambda: underlined(page), [])


def test_the_keyboard_reaches_the_panel(extension, site):
    page = open_with(extension, site, EDITORS["textarea"])
    page.fill("#field", f"{RACIST}\n\n{SEXIST}")
    eventually(lambda: underlined(page), [RACIST, SEXIST])
    for key in ("Alt+Shift+KeyB", "Tab", "Enter"):  # "Keep it"
        page.keyboard.press(key)
    assert underlined(page) == [SEXIST]
    expect(page.locator("#field")).to_be_focused()
