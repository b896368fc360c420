from playwright.sync_api import expect

from tests.extension.helpers import TRANSLATED, add_paragraph, eventually, hidden, underlined


def test_the_offending_sentence_is_hidden_in_any_script(either_engine, site):
    page = either_engine.open(f"{site}/blank.html")
    for harmless, sexist in TRANSLATED.values():
        add_paragraph(page, harmless + sexist)
    eventually(lambda: hidden(page), "".join(sexist for _, sexist in TRANSLATED.values()))


def test_on_a_right_to_left_page_each_text_keeps_its_own_direction(extension, site):
    harmless, sexist = TRANSLATED["ar"]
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
    opening = "昨天晚上我在市议会的网站上从头到尾看完了那场关于公交线路和图书馆预算的会议，我觉得"
    page = extension.open(f"{site}/thread.html")
    page.fill("textarea", opening + TRANSLATED["zh"][1])
    expect(page.locator("q")).to_contain_text("…")
