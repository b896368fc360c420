import json
import re

import pytest
from playwright.sync_api import expect
from sqlalchemy import delete, update

from biasly.review.store import schema
from biasly.review.store.database import ReviewStore
from tests.detect.write_toy_model import TOY_MODEL
from tests.review.helpers import SECRET, signature

FLAGGED = "the moths ran late."  # by the toy model


@pytest.fixture(scope="module")
def server(running, tmp_path_factory):
    database = tmp_path_factory.mktemp("page") / "review.db"
    flags = "--model", TOY_MODEL, "--review-db", database
    with running(*flags, BIASLY_MASTODON_SECRET=SECRET) as server:
        server.store = ReviewStore(str(database))
        yield server
        server.store.close()


@pytest.fixture
def sign_in(server, browser, biasly):
    """Opens the page as a moderator. Each test starts with an empty queue."""
    contexts, errors = [], []
    with server.store.writing() as connection:
        for table in reversed(schema.metadata.sorted_tables):
            connection.execute(delete(table))

    def sign_in(name, **device):
        invited = biasly("review", "invite", name, "--url", server.url, "--db", server.store.file)
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.add_init_script("setInterval = (poll) => (window.poll = poll)")  # tests choose when
        page.goto(invited.stdout.split()[-1])
        expect(page.locator("#waiting")).to_contain_text("waiting")
        return page

    yield sign_in
    for context in contexts:
        context.close()
    assert errors == []


def hold(server, item_id, text=FLAGGED, **fields):
    answer = server.post("/v1/moderate", json={"id": item_id, "text": text, **fields})
    assert answer.json()["action"] == "hold"


def status(server, item_id):
    return server.get(f"/v1/items/{item_id}").json()["status"]


def press(page, key):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    page.keyboard.press(key)


def shows(page, item_id):
    expect(page.locator("#origin")).to_contain_text(item_id)
    expect(page.locator("#item")).to_be_visible()


def test_two_moderators_share_the_queue_by_keyboard(server, sign_in):
    for item_id in ("c-1", "c-2", "c-3"):
        hold(server, item_id)
    first, second = sign_in("first"), sign_in("second", color_scheme="dark")
    shows(first, "c-1")
    shows(second, "c-2")
    press(first, "r")
    shows(first, "c-3")
    press(first, "u")
    shows(first, "c-1")
    assert status(server, "c-1") == "held"
    press(first, "r")
    shows(first, "c-3")
    press(first, "s")
    expect(first.locator("#empty")).to_contain_text("Left to other moderators: 1 comment")

    # The second moderator stays away for too long, and the first decides their item.
    with server.store.writing() as connection:
        connection.execute(update(schema.claims), {"until": 0})
    first.evaluate("poll()")
    shows(first, "c-2")
    press(first, "a")
    expect(first.locator("#unskip")).to_be_visible()
    press(first, "k")
    shows(first, "c-3")
    server.post("/v1/items/c-1/appeal", json={"reason": "It is about insects."})
    press(second, "r")
    expect(second.locator("#notice")).to_contain_text("first has already approved that comment")
    assert status(server, "c-2") == "approved"

    expect(second.locator("#headline")).to_have_text("An appeal: first removed this comment")
    expect(second.locator("#notes")).to_contain_text("It is about insects.")
    press(second, "a")
    expect(second.locator("#empty")).to_be_visible()
    press(second, "2")
    expect(second.locator("#events .bar > span")).to_have_text(
        [
            "second approved c-1",
            "first approved c-2",
            "first removed c-1",
            "first undid their decision on c-1",
            "first removed c-1",
        ]
    )
    second.locator("#events").get_by_role("button", name="Undo").click()
    shows(second, "c-1")
    assert status(server, "c-1") == "removed"

    press(first, "3")
    expect(first.locator("#totals dd")).to_have_text(["3", "1", "1", "1", re.compile(r"\d")])
    expect(first.locator("#groups tbody th")).to_have_text(["women"])
    first.get_by_label("Hold about").fill("3")
    first.get_by_role("button", name="Suggest").click()
    expect(first.locator("#suggestion pre")).to_contain_text("--threshold hate=")


def test_on_a_phone_a_comment_is_blurred_marked_and_only_ever_text(server, sign_in):
    markup = "<img src=x onerror=alert(1)>"
    text = f"😀😀 the garden opens today. {FLAGGED} {markup} {'a' * 90}"
    hold(server, "c-1", text, author=markup, url="javascript:alert(1)")
    page = sign_in("first", viewport={"width": 320, "height": 600}, has_touch=True, is_mobile=True)
    hold(server, "c-2", url="https://forum.example/t/2")
    hold(server, "c-3")
    expect(page.locator("#text")).to_have_css("filter", re.compile("blur"))
    page.get_by_role("button", name="Show the comment").tap()
    expect(page.locator("#text")).to_have_css("filter", "none")
    expect(page.locator("#text")).to_have_text(text)
    expect(page.locator("#text mark").first).to_have_text(FLAGGED)
    expect(page.locator("#text mark b").first).to_contain_text("moths")
    expect(page.locator("#reasons")).to_contain_text("sexism")
    assert page.locator("#item :is(img, a)").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    expect(page.locator("#remove")).to_be_in_viewport(ratio=1)

    page.locator("#remove").dblclick()
    shows(page, "c-2")
    expect(page.locator("#text")).to_have_css("filter", re.compile("blur"))
    expect(page.locator("#origin a")).to_have_attribute("href", "https://forum.example/t/2")
    assert [status(server, one) for one in ("c-1", "c-2")] == ["removed", "held"]


def test_a_lost_answer_can_be_repeated_and_a_wrong_link_shows_nothing(server, sign_in):
    post = {"id": "1", "account": {"id": "2"}, "content": FLAGGED}
    body = json.dumps({"event": "status.created", "object": post}).encode()
    server.post("/hooks/mastodon", content=body, headers={"X-Hub-Signature": signature(body)})
    page = sign_in("first")
    expect(page.locator("#headline")).to_have_text("Flagged, and still published on Mastodon")
    page.route("**/remove", lambda route: (route.fetch(), route.abort()), times=1)
    press(page, "r")
    expect(page.locator("#notice")).to_contain_text("did not answer")
    press(page, "r")
    expect(page.locator("#last")).to_have_text("Removed mastodon:1.")
    assert len(server.get("/v1/items/mastodon:1").json()["history"]) == 2

    page.goto(f"{server.url}/review/#wrong")
    expect(page.locator("#notice")).to_contain_text("sign-in link")
    expect(page.locator("#views")).to_be_hidden()
