from random import Random

import pytest
from playwright.sync_api import expect

from tests.extension.helpers import HIDDEN, RACIST, SEXIST, accessible_text, eventually, hidden

NODES = """() => {
    const walker = document.createTreeWalker(document), nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    return nodes;
}"""


@pytest.fixture
def page_with(extension, site):
    def page_with(markup):
        page = extension.open(f"{site}/blank.html")
        page.locator("main").evaluate("(main, markup) => main.setHTMLUnsafe(markup)", markup)
        return page

    return page_with


def test_only_the_offending_sentences_of_a_thread_are_hidden(either_engine, site):
    page = either_engine.open(f"{site}/thread.html")
    eventually(lambda: hidden(page), SEXIST + RACIST)
    expect(page.locator("#middle").get_by_text("Hidden: may be sexist")).to_be_visible()
    expect(page.locator(HIDDEN).first).to_have_css("filter", "blur(5.6px)")
    eventually(lambda: either_engine.badge(page), "2")
    text = accessible_text(page)
    assert "The next vote is in May." in text
    assert "emotional" not in text
    assert "in this country" not in text


def test_a_passage_is_revealed_by_keyboard_or_mouse(extension, site):
    page = extension.open(f"{site}/thread.html")
    eventually(lambda: hidden(page), SEXIST + RACIST)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert hidden(page) == RACIST
    assert "emotional" in accessible_text(page)
    page.keyboard.press("Space")
    assert hidden(page) == SEXIST + RACIST
    page.locator(f"a {HIDDEN}").click()
    assert hidden(page) == SEXIST
    assert "#followed" not in page.url


def test_the_words_are_given_only_once_the_passage_is_shown(page_with):
    page = page_with(f"<p>{SEXIST}</p>")
    reason = page.get_by_title("It seems aimed at women.")
    assert "Chiefly" not in reason.get_attribute("title")
    page.get_by_role("button", name="Show").click()
    assert "Chiefly: “Women" in reason.get_attribute("title")


def test_each_copy_of_a_passage_opens_at_its_first_click(page_with):
    page = page_with(f"<p>{SEXIST}</p><p>{SEXIST}</p>")
    eventually(lambda: hidden(page), SEXIST * 2)
    for left in (SEXIST, ""):
        assert "Click to show" in page.locator(HIDDEN).first.get_attribute("title")
        page.locator(HIDDEN).first.click()
        assert hidden(page) == left


def test_the_same_words_in_a_new_inline_element_are_hidden_again(page_with):
    page = page_with(f"<p><b>{SEXIST}</b></p>")
    eventually(lambda: hidden(page), SEXIST)
    page.locator("p").evaluate("(p, text) => p.innerHTML = `<i>${text}</i>`", SEXIST)
    eventually(lambda: hidden(page, "i"), SEXIST)


def test_a_draft_that_an_editor_draws_is_not_hidden(page_with):
    page = page_with(f'<div class="CodeMirror"><div>{SEXIST}</div></div><p>{RACIST}</p>')
    eventually(lambda: hidden(page), RACIST)


def test_switching_off_gives_back_the_very_same_nodes(extension, site):
    extension.configure(reading=False)
    page = extension.open(f"{site}/thread.html")
    markup, nodes = page.content(), page.evaluate_handle(NODES)
    for style in ("blur", "collapse"):
        extension.configure(reading=True, style=style)
        eventually(lambda: hidden(page), SEXIST + RACIST)
    extension.configure(reading=False)
    eventually(page.content, markup)
    assert nodes.evaluate(f"before => ({NODES})().every((node, at) => node === before[at])")


def test_the_three_styles(extension, site):
    extension.configure(style="collapse")
    page = extension.open(f"{site}/thread.html")
    eventually(lambda: hidden(page), SEXIST + RACIST)
    assert "emotional" not in page.inner_text("body")
    extension.configure(style="highlight")
    expect(page.locator('#middle [data-biasly="highlighted"]')).to_have_text(SEXIST)
    assert "emotional" in accessible_text(page)


def test_an_endless_feed_with_navigation_and_recycled_rows(either_engine, site):
    page = either_engine.open(f"{site}/feed.html")
    eventually(lambda: hidden(page, "#post7"), SEXIST)
    page.locator("footer").scroll_into_view_if_needed()
    eventually(lambda: hidden(page, "#post27"), SEXIST)

    page.evaluate("post7.firstChild.data = 'A sunny day at the lake.'")
    assert page.text_content("#post7") == "A sunny day at the lake."
    page.evaluate("text => post8.firstChild.data = text", RACIST)
    eventually(lambda: hidden(page), RACIST + SEXIST)

    page.get_by_text("Topics").click()
    eventually(lambda: hidden(page, "#post1007"), SEXIST)
    eventually(lambda: either_engine.badge(page), "1")


def test_react_keeps_control_through_any_series_of_renders(either_engine, site):
    page, random = either_engine.open(f"{site}/react.html"), Random(5)
    texts = [SEXIST, f"{RACIST} See you on Friday.", f"The bus was late. {SEXIST}", "Nice photo."]
    for _ in range(12):
        comments = [
            {
                "id": number,
                "before": random.choice(["Hello. ", None]),
                "text": random.choice(texts),
                "edited": random.random() < 0.3,
                "bold": random.random() < 0.3,
            }
            for number in random.sample(range(6), 4)
        ]
        page.evaluate("comments => render(comments)", comments)
        assert page.locator("li").all_text_contents() == [
            (one["before"] or "") + "Edited. " * one["edited"] + one["text"] for one in comments
        ]
        offending = [text for one in comments for text in (SEXIST, RACIST) if text in one["text"]]
        eventually(lambda: hidden(page), "".join(offending))


@pytest.mark.parametrize(
    "script",
    [
        "p.normalize()",
        "main.innerHTML += ''",
        "p.replaceWith(p.cloneNode(true))",
        "p.textContent = p.textContent",
        "p.append(...p.childNodes)",
    ],
)
def test_a_page_that_rewrites_its_own_text_loses_none(extension, page_with, script):
    text = f"{SEXIST} The bus was late."
    page = page_with(f"<p>{text}</p>")
    eventually(lambda: hidden(page), SEXIST)
    page.evaluate(f"const main = document.querySelector('main'), p = main.firstChild; {script}")
    page.get_by_role("button", name="Show").click()
    assert (hidden(page), page.text_content("main")) == ("", text)
    extension.configure(reading=False)
    eventually(lambda: page.inner_html("main"), f"<p>{text}</p>")


def test_a_clock_in_the_same_paragraph_never_uncovers_the_passage(page_with):
    page = page_with(f"<p>{RACIST} <time>Posted just now.</time></p>")
    eventually(lambda: hidden(page), RACIST)
    passage = page.query_selector(HIDDEN)
    for minutes in range(2, 6):
        page.locator("time").evaluate(f"time => time.textContent = 'Posted {minutes} minutes ago.'")
        page.wait_for_timeout(100)
    assert passage.evaluate("passage => passage.isConnected")


def test_shadow_roots_even_late_ones(page_with):
    page = page_with(
        f"<div><template shadowrootmode=open><p>{SEXIST}</p></template></div><div id=late></div>"
    )
    eventually(lambda: hidden(page), SEXIST)
    page.evaluate("text => late.attachShadow({mode: 'open'}).append(text)", RACIST)
    eventually(lambda: hidden(page), SEXIST + RACIST)


def test_frames_count_towards_their_tab(extension, page_with, site):
    other_origin = site.replace("127.0.0.1", "localhost")
    page = page_with(
        f'<iframe src="{other_origin}/thread.html"></iframe><iframe srcdoc="{SEXIST}">'
    )
    eventually(lambda: [hidden(frame) for frame in page.frames[1:]], [SEXIST + RACIST, SEXIST])
    eventually(lambda: extension.badge(page), "3")
    extension.configure(pausedSites=["127.0.0.1"])
    eventually(lambda: [hidden(frame) for frame in page.frames[1:]], ["", ""])


def test_where_no_node_may_be_added_the_element_is_masked(page_with):
    page = page_with(
        f'<svg><text y="20">{RACIST}</text></svg><p>Hello. <span id=guarded></span></p>'
    )
    page.evaluate(
        """text => {
            const redraw = () => guarded.children.length || !guarded.firstChild
                ? guarded.textContent = text : null;
            new MutationObserver(redraw).observe(guarded, {childList: true});
            redraw();
        }""",
        SEXIST,
    )
    expect(page.locator(f"#guarded{HIDDEN}")).to_have_css("filter", "blur(6.4px)")
    assert hidden(page) == RACIST + SEXIST
    assert "emotional" not in accessible_text(page)
    assert "lazy" not in accessible_text(page)
    page.locator("#guarded").press("Enter")
    assert hidden(page) == RACIST


def test_code_and_fields_are_not_read(extension, page_with):
    page = page_with(
        f"<script type=text/plain>{SEXIST}</script><textarea>{SEXIST}</textarea>"
        f"<div contenteditable><p>{SEXIST}</p></div><p>{RACIST}</p>"
    )
    eventually(lambda: extension.badge(page), "1")
    assert hidden(page) == RACIST


def test_text_on_screen_goes_before_the_text_above_it(extension, site):
    page = extension.open(f"{site}/blank.html")
    lines = [
        RACIST,
        *(f"Photo number {number} of the long trip." for number in range(1500)),
        SEXIST,
    ]
    lines.insert(1000, lines.pop(0))
    page.evaluate(
        """lines => {
            document.body.innerHTML = lines.map(line => `<p>${line}</p>`).join("");
            scrollTo(0, document.body.scrollHeight);
        }""",
        lines,
    )
    expect(page.locator(HIDDEN).first).to_be_attached()
    assert hidden(page) == SEXIST


def test_a_block_past_the_limit_is_reported(extension, page_with):
    page = page_with(f"<pre>{'The bus was late. ' * 12_000}</pre>")
    eventually(lambda: extension.badge(page), "!")
    expect(extension.popup(page).get_by_text("Part of this page is not checked")).to_be_visible()
