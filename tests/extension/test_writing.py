import re

import pytest
from playwright.sync_api import expect

from tests.extension import drafts
from tests.extension.helpers import (
    OTHER_SCRIPTS,
    RACIST,
    SEXIST,
    add_paragraph,
    eventually,
    hidden,
    underlined,
)

DRAFT = f"Thanks 🎉 for this. {SEXIST} See you there."
EDITORS = {
    "textarea": "<textarea id=field cols=60 rows=4></textarea>",
    "contenteditable": "<div id=field contenteditable></div>",
    "in a dialog": "<dialog closedby=any><textarea id=field cols=60 rows=4></textarea></dialog>",
    "in a popover": "<div popover><textarea id=field cols=60 rows=4></textarea></div>",
    "in a shadow root": "<div><template shadowrootmode=open><p id=field contenteditable>",
}


def open_with(extension, site, markup):
    page = extension.open(f"{site}/blank.html")
    page.locator("main").evaluate(
        """(main, html) => {
            main.setHTMLUnsafe(html);
            main.querySelector("dialog")?.showModal();
            main.querySelector("[popover]")?.showPopover();
        }""",
        markup,
    )
    return page


def written(page):
    return page.locator("#field").evaluate("field => field.value ?? field.textContent")


@pytest.mark.parametrize("kind", EDITORS)
def test_a_sentence_is_underlined_removed_and_brought_back(extension, site, kind):
    page = open_with(extension, site, EDITORS[kind])
    page.fill("#field", DRAFT)
    eventually(lambda: underlined(page), [SEXIST])
    expect(page.get_by_role("status")).to_contain_text("This may read as sexist. Severity")
    page.get_by_role("button", name="Remove it").click()
    eventually(lambda: written(page).replace("\xa0", " "), "Thanks 🎉 for this. See you there.")
    eventually(lambda: underlined(page), [])
    page.keyboard.press("Control+z")
    eventually(lambda: written(page), DRAFT)
    eventually(lambda: underlined(page), [SEXIST])
    expect(page.locator("#field")).to_be_visible()


@pytest.mark.parametrize(
    ("editor", "copy"), [*((editor, 1) for editor in drafts.EDITORS), ("lexical", 0)]
)
def test_a_real_editor_loses_the_chosen_sentence_alone_and_can_undo(extension, site, editor, copy):
    page = extension.open(f"{site}/editor.html?{editor}")
    drafts.remove_and_undo(page, copy, page.mouse.dblclick)


def test_an_editor_that_obeys_only_real_keys_is_left_to_the_user(extension, site):
    page = open_with(extension, site, f"<div id=field contenteditable></div><p>{RACIST}</p>")
    eventually(lambda: hidden(page), RACIST)  # so the extension is there to see the typing
    page.evaluate("""() => {
        window.own = "";
        field.addEventListener("beforeinput", event => {
            if (!event.isTrusted) return;
            event.preventDefault();
            const {startOffset, endOffset} = event.getTargetRanges()[0];
            const before = own.slice(0, startOffset) + (event.data ?? "");
            field.textContent = own = before + own.slice(endOffset);
            getSelection().collapse(field.firstChild, before.length);
        });
    }""")
    page.focus("#field")
    page.keyboard.insert_text(DRAFT)
    page.get_by_role("button", name="Remove it").click()
    expect(page.get_by_role("status")).to_contain_text("Press Backspace to remove it.")
    assert page.evaluate("own") == written(page) == DRAFT
    page.keyboard.press("Backspace")
    assert page.evaluate("own") == "Thanks 🎉 for this. See you there."
    expect(page.get_by_role("status")).to_have_count(0)


def test_a_removal_that_takes_more_is_reported(extension, site):
    page = open_with(extension, site, EDITORS["textarea"])
    page.fill("#field", DRAFT)
    page.evaluate("field.addEventListener('input', () => field.value = 'Thanks')")
    page.get_by_role("button", name="Remove it").click()
    expect(page.get_by_role("status")).to_contain_text("did not remove just that sentence")


@pytest.mark.parametrize("library", ["radix", "bootstrap"])
def test_a_librarys_dialog_stays_open_and_lets_the_keyboard_out(extension, site, library):
    page = extension.open(f"{site}/editor.html?{library}")
    page.fill("#field", f"{RACIST}\nHello.\n{SEXIST}")
    eventually(lambda: underlined(page), [RACIST, SEXIST])
    page.get_by_role("button", name="Keep it").first.click()
    eventually(lambda: underlined(page), [SEXIST])
    remove = page.get_by_role("button", name="Remove it")
    for key in ("Escape", "Enter"):
        page.keyboard.press("Alt+Shift+KeyB")
        expect(remove).to_be_focused()
        page.keyboard.press(key)
        expect(page.locator("#field")).to_be_focused()
    eventually(lambda: written(page), f"{RACIST}\nHello.\n")
    expect(page.locator("#field")).to_be_visible()


def test_keep_it_is_remembered_after_a_visit_to_another_field(extension, site):
    page = open_with(
        extension, site, "<textarea id=field></textarea><textarea id=other></textarea>"
    )
    page.fill("#field", SEXIST)
    page.get_by_role("button", name="Keep it").click()
    page.focus("#other")
    page.fill("#field", f"{SEXIST}\n{RACIST}")
    eventually(lambda: underlined(page), [RACIST])


def test_a_field_that_only_resembles_a_secret_is_checked(extension, site):
    hints = "id=field name=discard_notes placeholder='Write to the Secretary'"
    page = open_with(extension, site, f"<textarea {hints}></textarea>")
    page.fill("#field", SEXIST)
    eventually(lambda: underlined(page), [SEXIST])


def test_the_panel_marks_the_words_and_names_the_group(either_engine, site):
    page = open_with(either_engine, site, EDITORS["textarea"])
    page.fill("#field", DRAFT)
    panel = page.get_by_role("status")
    expect(panel).to_contain_text("It seems aimed at women.")
    expect(panel.locator("q")).to_have_text(SEXIST)
    expect(panel.locator("q b")).to_have_text("moths")


def test_the_marked_words_of_a_long_sentence_are_in_view(extension, site):
    page = open_with(extension, site, EDITORS["textarea"])
    page.fill("#field", f"{'the train ran late again today ' * 4}near our moths.")
    quote = page.get_by_role("status").locator("q")
    expect(quote).to_contain_text("the train ran late …")
    expect(quote.locator("b", has_text="moths")).to_be_in_viewport(ratio=1)


def test_an_editors_markup_is_untouched_and_a_fix_clears_the_mark(extension, site):
    markup = f"<p>Hello.</p><p>{SEXIST.replace('moths', '<b>moths</b>')}</p>"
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
