import re
from random import Random

import pytest
from playwright.sync_api import expect

from tests.extension.helpers import (
    OTHER_SCRIPTS,
    RACIST,
    SEXIST,
    click_on_text,
    eventually,
    heard,
    hidden,
    painted,
)


def test_only_the_offending_sentences_of_a_thread_are_hidden(either_engine, site):
    page = either_engine.open(f"{site}/thread.html")
    eventually(lambda: hidden(page), SEXIST + RACIST)
    expect(page.locator("#middle").get_by_text("Hidden: may be sexist")).to_be_visible()
    expect(page.locator('[data-biasly="hidden"]')).to_have_count(2)
    eventually(lambda: either_engine.badge(page), "2")
    eventually(lambda: heard(page, "is in May.", "moths", "wasps", "again today"), ["is in May."])


def test_the_offending_sentence_is_hidden_in_any_script(either_engine, page_with):
    page = page_with("".join(f"<p>{calm}{sexist}</p>" for calm, sexist in OTHER_SCRIPTS.values()))
    eventually(lambda: hidden(page), "".join(sexist for _, sexist in OTHER_SCRIPTS.values()))


def test_a_passage_is_revealed_by_keyboard_or_mouse(extension, site):
    page = extension.open(f"{site}/thread.html")
    eventually(lambda: hidden(page), SEXIST + RACIST)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert hidden(page) == RACIST
    eventually(lambda: heard(page, "moths"), ["moths"])
    page.keyboard.press("Space")
    assert hidden(page) == SEXIST + RACIST
    click_on_text(page, "a")
    assert hidden(page) == SEXIST
    assert "#followed" not in page.url


def test_the_words_are_given_only_once_the_passage_is_shown(page_with):
    page = page_with(f"<p>{SEXIST}</p>")
    reason = page.get_by_title("It seems aimed at women.")
    assert "Chiefly" not in reason.get_attribute("title")
    page.get_by_role("button", name="Show").click()
    assert "Chiefly: “moths”" in reason.get_attribute("title")


def test_each_copy_of_a_passage_opens_at_its_first_click(page_with):
    page = page_with(f"<p>{SEXIST}</p><p>{SEXIST}</p>")
    eventually(lambda: hidden(page), SEXIST * 2)
    for selector, left in [("p", SEXIST), ("p + p", "")]:
        click_on_text(page, selector)
        assert hidden(page) == left


def test_the_same_words_in_a_new_inline_element_are_hidden_again(page_with):
    page = page_with(f"<p><b>{SEXIST}</b></p>")
    eventually(lambda: hidden(page), SEXIST)
    page.locator("p").evaluate("(p, text) => p.innerHTML = `<i>${text}</i>`", SEXIST)
    eventually(lambda: hidden(page, "i"), SEXIST)


def test_a_draft_that_an_editor_draws_is_not_hidden(page_with):
    page = page_with(f'<div class="CodeMirror"><div>{SEXIST}</div></div><p>{RACIST}</p>')
    eventually(lambda: hidden(page), RACIST)


def test_the_three_styles(extension, site):
    extension.configure(style="collapse")
    page = extension.open(f"{site}/thread.html")
    eventually(lambda: hidden(page), SEXIST + RACIST)
    assert page.locator("#middle slot").bounding_box()["width"] == 1
    expect(page.locator("#middle .copy")).to_have_text(
        "I watched the whole meeting 🎉. … The next vote is in May."
    )
    extension.configure(style="highlight")
    eventually(lambda: hidden(page), "")
    assert " ".join(painted(page, "highlighted", "#middle")[0].split()) == SEXIST
    eventually(lambda: heard(page, "moths"), ["moths"])


def test_an_endless_feed_with_navigation_and_recycled_rows(extension, site):
    page = extension.open(f"{site}/feed.html")
    eventually(lambda: hidden(page, "#post7"), SEXIST)
    page.locator("footer").scroll_into_view_if_needed()
    eventually(lambda: hidden(page, "#post27"), SEXIST)

    page.evaluate("post7.firstChild.data = 'A sunny day at the lake.'")
    assert page.text_content("#post7") == "A sunny day at the lake."
    page.evaluate("text => post8.firstChild.data = text", RACIST)
    eventually(lambda: hidden(page), RACIST + SEXIST)

    page.get_by_text("Topics").click()
    eventually(lambda: hidden(page, "#post1007"), SEXIST)
    eventually(lambda: extension.badge(page), "1")


def test_react_keeps_control_through_any_series_of_renders(extension, site):
    page, random = extension.open(f"{site}/react.html"), Random(5)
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
    "line",
    [
        "<a href=/ann>ann</a>: {} <time>2 min ago</time>",
        "<span class=author>Ann Lee</span> <i id=when>2 min ago</i> <span>{}</span>",
        "<b>ann:</b> {} · 2 min ago",
        "[12:30] ann: {} (2 min ago)",
    ],
)
def test_a_name_and_a_time_are_not_part_of_the_comment(extension, page_with, line):
    comment = SEXIST.rstrip(".")
    page = page_with(f"<p>{line.format(comment)}</p>")
    eventually(lambda: hidden(page), comment)
    for name in ("Show", "This was wrong", "harmless"):
        page.get_by_role("button", name=name).click()
    expect(page.get_by_text("Noted, on this device.")).to_be_visible()
    later = line.format(comment).replace("2 min", "10 min")
    page.locator("main").evaluate("(main, html) => main.innerHTML = html", f"<p>{later}<p>{RACIST}")
    eventually(lambda: hidden(page, "p + p"), RACIST)
    popup = extension.popup(page)
    expect(popup.get_by_text("1 passage flagged")).to_be_visible()
    expect(popup.locator("#detail")).to_be_empty()  # nothing is left to check
    assert hidden(page) == RACIST


def test_a_clock_in_the_same_paragraph_never_uncovers_the_passage(page_with):
    page = page_with(f"<p><time>Just now</time> {RACIST}</p>")
    eventually(lambda: hidden(page), RACIST)
    for minutes in (2, 10):
        page.locator("p").evaluate(f"p => p.innerHTML = '<time>{minutes} min ago</time> {RACIST}'")
        assert hidden(page) == RACIST


@pytest.mark.parametrize("tag", ["div", "li"])
def test_show_is_within_reach_in_a_one_line_preview(page_with, tag):
    style = "width: 16em; overflow: hidden; white-space: nowrap; text-overflow: ellipsis"
    page = page_with(f"<{tag} style='{style}'>{SEXIST} The bus was late.</{tag}>")
    show = page.get_by_role("button", name="Show")
    expect(show).to_be_in_viewport(ratio=0.9)
    show.click()
    assert hidden(page) == ""


def test_the_badge_counts_only_what_is_displayed(extension, page_with):
    page = page_with(f"<p hidden>{SEXIST}</p><details><p>{SEXIST}</p></details><p>{RACIST}</p>")
    eventually(lambda: hidden(page), SEXIST * 2 + RACIST)
    expect(extension.popup(page).get_by_text("1 passage flagged")).to_be_visible()
    page.evaluate("document.querySelector('details').open = true")
    eventually(lambda: extension.badge(page), "2")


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
    for frame in page.locator("iframe").all():  # a script fails in a frame that is still loading
        expect(frame.content_frame.locator("body")).to_contain_text("moths")
    eventually(lambda: [hidden(frame) for frame in page.frames[1:]], [SEXIST + RACIST, SEXIST])
    eventually(lambda: extension.badge(page), "3")
    extension.configure(pausedSites=["127.0.0.1"])
    eventually(lambda: [hidden(frame) for frame in page.frames[1:]], ["", ""])


def test_screen_readers_get_all_but_the_passage_in_any_element(page_with):
    page = page_with(
        f'<svg><text y="20">{RACIST}</text></svg>'
        f"<ul><li>{SEXIST} <a href=#bus>The bus was late.</a></li></ul>"
        f"<div>{SEXIST} <a href=#minutes>The minutes</a><p>A calm reply.</p><p>{RACIST}</p></div>"
    )
    eventually(lambda: hidden(page), RACIST + SEXIST * 2 + RACIST)
    page.focus("[href='#minutes']")
    page.get_by_role("button", name="Show").first.focus()
    calm = ["The bus was late.", "The minutes", "A calm reply."]
    eventually(lambda: heard(page, "moths", "wasps", *calm), calm)
    expect(page.locator(".floating:not(.away)")).to_have_count(2)
    click_on_text(page, "li a")
    expect(page).to_have_url(re.compile("#bus$"))
    assert hidden(page) == RACIST + SEXIST * 2 + RACIST


def test_code_and_fields_are_not_read(extension, page_with):
    page = page_with(
        f"<script type=text/plain>{SEXIST}</script><textarea>{SEXIST}</textarea>"
        f"<div contenteditable><p>{SEXIST}</p></div><p>{RACIST}</p>"
    )
    eventually(lambda: extension.badge(page), "1")
    assert hidden(page) == RACIST


def test_text_on_screen_goes_before_the_text_above_it(extension, page_with):
    # The engine cannot open while its lock is held, so the whole page queues up first.
    extension.control_page.evaluate("""new Promise(held => navigator.locks.request(
        "offscreen",
        async () => {
            if (await chrome.offscreen.hasDocument()) await chrome.offscreen.closeDocument();
            await new Promise(release => { window.release = release; held(); });
        },
    ))""")
    try:
        photos = "<p>A photo of the long trip.</p>" * 50
        page = page_with(f"{photos}<p>{RACIST}</p>{photos}<p>{SEXIST}</p>")
        page.locator("p").last.scroll_into_view_if_needed()
        expect(extension.popup(page).get_by_text("102 texts still to check.")).to_be_visible()
        page.evaluate("""new Promise(seen => {
            new IntersectionObserver(() => setTimeout(seen)).observe(document.body);
        })""")
    finally:
        extension.control_page.evaluate("release()")
    eventually(lambda: hidden(page), RACIST + SEXIST)
    in_order_of_hiding = "[...CSS.highlights.get('biasly-hidden')].map(r => r.startContainer.data)"
    assert page.evaluate(in_order_of_hiding) == [SEXIST, RACIST]


def test_a_block_past_the_limit_is_reported(extension, page_with):
    page = page_with(f"<pre>{'The bus was late. ' * 12_000}</pre>")
    eventually(lambda: extension.badge(page), "!")
    expect(extension.popup(page).get_by_text("Part of this page is not checked")).to_be_visible()


def test_waiting_text_is_blurred_wherever_the_reader_jumps(extension, site):
    extension.configure(blurUnchecked=True, engine="server", address=site)  # which checks nothing
    page = extension.open(f"{site}/blank.html")
    lines = "".join(f"<p>Photo {number} of the trip.</p>" for number in range(200))
    page.evaluate("html => document.body.innerHTML = html", lines)
    eventually(lambda: painted(page, "unchecked", "p:first-child"), ["Photo 0 of the trip."])
    is_read_and_far_end_clear = """[...CSS.highlights.get("biasly-unchecked")].every(
        ({endContainer: end}) => end instanceof Text && end !== document.body.lastChild.firstChild
    )"""
    eventually(lambda: page.evaluate(is_read_and_far_end_clear), True)
    is_blurred_in_first_frame = """async () => {
        scrollTo(0, document.body.scrollHeight);
        await new Promise(requestAnimationFrame);
        const last = document.body.lastChild.firstChild;
        return [...CSS.highlights.get("biasly-unchecked")].some(one => one.startContainer === last);
    }"""
    assert page.evaluate(is_blurred_in_first_frame)


COMMENTS = f"""
<p>The bus was late. {SEXIST} The next vote is in May.</p>
<div><b>Our</b> wasps <i>ran near</i> the library again today.<p>A calm reply.</p></div>
<ul><li>{SEXIST} See you on Friday.</li></ul>
<table><tr><td><span>{RACIST}</span></td></tr></table>
"""


@pytest.mark.parametrize(("style", "seed"), [("blur", 1), ("collapse", 2)])
def test_under_random_edits_a_page_is_what_it_would_be_without_us(extension, site, style, seed):
    extension.configure(style=style)
    page, random = extension.open(f"{site}/twins.html"), Random(seed)
    for _ in range(8):
        page.evaluate("markup => reset(markup)", COMMENTS)
        eventually(lambda: hidden(page, "main"), (SEXIST + RACIST) * 2)
        edits = [[random.random() for _ in range(4)] for _ in range(8)]
        for name, watched, twin in page.evaluate("both => applyAll(...both)", [edits, SEXIST]):
            assert watched == twin, name


@pytest.mark.parametrize("tag", ["p", "li"])
def test_a_hidden_comment_that_becomes_editable_loses_nothing(page_with, tag):
    text = f"{SEXIST} The bus was late."
    page = page_with(f"<{tag} id=comment>{text}</{tag}>")
    eventually(lambda: hidden(page), SEXIST)
    page.evaluate("comment.contentEditable = true; comment.focus()")
    assert hidden(page) == ""
    page.keyboard.press("x")
    eventually(lambda: page.inner_html("#comment"), f"x{text}")
    page.keyboard.press("Control+z")
    eventually(lambda: page.inner_html("#comment"), text)
    page.evaluate("comment.contentEditable = false")
    eventually(lambda: hidden(page), SEXIST)


def test_streamed_text_keeps_its_tail_and_its_mask(page_with):
    page = page_with(f"<p id=reply>{SEXIST} The bus</p>")
    eventually(lambda: hidden(page), SEXIST)
    page.evaluate("reply.firstChild.appendData(' was late.')")
    assert hidden(page) == SEXIST
    assert page.inner_html("#reply") == f"{SEXIST} The bus was late."
    eventually(lambda: heard(page, "was late.", "moths"), ["was late."])
    page.evaluate("reply.insertAdjacentHTML('beforeend', '<b slot=icon>New</b>')")
    expect(page.locator("b")).to_be_visible()
