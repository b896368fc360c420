import json
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from biasly.corpus.store.database import Corpus
from biasly.corpus.store.records import iter_records
from tests.corpus.sites import article, sentence

SVM = Path(__file__).parents[2] / "experiments" / "erased-svm.toml"


def begin(browser, link, **options):
    page = browser.new_page(**options)
    page.goto(link)
    expect(page.get_by_role("heading", name="Content warning")).to_be_visible()
    expect(page.locator("mark")).to_be_empty()
    page.keyboard.press("Enter")
    expect(page.locator("mark")).not_to_be_empty()
    return page


def test_the_page_works_by_keyboard_alone(browser, run, labelling, exported):
    texts = ["It is <marquee onstart=alert(1)>late</marquee> again.", sentence(1), sentence(2)]
    Path("a.txt").write_text(" ".join(texts))
    run("import", "a.txt")
    (link,) = labelling("first")
    page = begin(browser, link)
    shown, notice = page.locator("mark"), page.get_by_role("alert")
    first = shown.inner_text()
    expect(page.locator("p:has(mark)")).to_have_text(" ".join(texts))

    page.keyboard.type("310\n")
    expect(notice).to_have_text("Give the kind of bias too.")
    page.keyboard.type("s\n")
    expect(shown).not_to_have_text(first)
    page.keyboard.press("u")
    expect(shown).to_have_text(first)
    expect(page.locator("[name=confidence]:checked")).to_have_value("10")
    page.keyboard.press("Backspace")
    page.keyboard.type("47ro")

    page.context.set_offline(True)
    page.keyboard.press("Enter")
    expect(notice).to_contain_text("did not answer")
    page.context.set_offline(False)
    for key in ("Enter", "k", "k"):
        with page.expect_response("**/api/**"):
            before = shown.inner_text()
            page.keyboard.press(key)
        expect(page.locator("#answer:visible mark", has_text=before)).to_have_count(0)
    expect(page.get_by_role("heading", name="Nothing is waiting")).to_be_visible()
    (row,) = (row for row in exported() if row["score"] is not None)
    names = ("text", "score", "weight", "racism", "sexism")
    assert [row[name] for name in names] == [first, 4, 0.7, 1, 0]

    run("revoke", "first")
    page.reload()
    expect(notice).to_contain_text("sign-in link")


@pytest.fixture
def link(run, labelling):
    Path("a.txt").write_text(" ".join(map(sentence, range(30))))
    run("import", "a.txt")
    return labelling("first")[0]


def stored():
    with closing(Corpus("corpus.db")) as corpus, corpus.reading() as connection:
        judged = iter_records(connection, 1)
        return {one.text: (*one.judgements[0].vote, one.judgements[0].kinds) for one in judged}


def step(page, keys):
    """Type keys that lead to another sentence, and return the sentence that they left."""
    before = page.inner_text("mark")
    page.keyboard.type(keys)
    expect(page.locator("mark")).not_to_have_text(before)
    return before


def test_going_back_loses_nothing_and_retyping_replaces_the_whole_answer(browser, link):
    page = begin(browser, link)
    one, two, three = (step(page, keys) for keys in ("38rs\n", "21rs\n", "17\n"))
    waiting = page.inner_text("mark")
    assert [step(page, "u") for _ in range(3)] == [waiting, three, two]
    expect(page.locator("#history")).to_have_text("Your saved answer is 3 8 racism sexism.")
    assert stored() == {
        one: (3, 8, "racism sexism"),
        two: (2, 1, "racism sexism"),
        three: (1, 7, ""),
    }

    assert step(page, "49s\n") == one
    page.get_by_label("5 Threat").click()
    expect(page.locator("[name=confidence]:focus")).to_have_count(1)
    assert [step(page, keys) for keys in ("0s\n", "f", "u")] == [two, three, waiting]
    page.reload()
    page.click("#begin")
    expect(page.locator("mark")).to_have_text(waiting)
    assert stored() == {one: (4, 9, "sexism"), two: (5, 0, "sexism"), three: (1, 7, "")}


def test_a_slow_save_is_shown_and_half_an_answer_is_never_stored(browser, link):
    page, held = begin(browser, link), []
    notice, first = page.get_by_role("alert"), page.inner_text("mark")
    page.route("**/judge?*", lambda route: held.append(route), times=1)
    page.keyboard.type("19\n0")
    expect(notice).to_contain_text("Waiting for the server")
    held[0].continue_()
    expect(page.locator("mark")).not_to_have_text(first)
    page.keyboard.type("10\n")
    expect(notice).to_contain_text("Press Backspace")
    expect(page.locator("input:checked")).to_have_count(0)
    page.keyboard.press("Backspace")
    second = step(page, "010\n")
    assert stored() == {first: (1, 9, ""), second: (0, 10, "")}

    page.route("**/judge?*", lambda route: held.append(route), times=1)
    page.evaluate("const soon = AbortSignal.timeout(1); AbortSignal.timeout = () => soon; 0")
    page.keyboard.type("15\n")
    expect(notice).to_contain_text("did not answer")
    expect(page.locator("input:checked")).to_have_count(2)


def test_a_second_tab_asks_before_it_replaces_an_answer(browser, link):
    first, second = begin(browser, link), begin(browser, link)
    text = step(first, "38s\n")
    second.keyboard.type("09\n")
    expect(second.get_by_role("alert")).to_contain_text('"3 8 sexism", perhaps in another tab')
    assert stored() == {text: (3, 8, "sexism")}
    assert step(second, "\n") == text
    assert stored() == {text: (0, 9, "")}


def test_on_a_phone_a_double_click_skips_once_and_the_next_sentence_is_in_view(browser, link):
    page = begin(
        browser, link, viewport={"width": 360, "height": 560}, is_mobile=True, has_touch=True
    )
    mark, first = page.locator("mark"), page.inner_text("mark")
    page.click("#skip")
    expect(mark).not_to_have_text(first)
    second = mark.inner_text()
    page.hover("#skip")
    page.mouse.down(click_count=2)  # the second half of a double click, after a quick server
    page.mouse.up(click_count=2)
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    assert mark.inner_text() == second

    for control in ("[name=score][value='0']", "[name=confidence][value='9']", "#save"):
        page.tap(control)
    expect(mark).not_to_have_text(second)
    expect(mark).to_be_in_viewport(ratio=1)
    assert stored() == {second: (0, 9, "")}


def test_from_a_crawl_to_a_verdict(browser, site, run_process, run, labelling, biasly):
    """In this toy world, sentences about moths are "sexist"."""
    comments = [sentence(n, *["moths", "flutter"] * (1 - n % 2)) for n in range(60)]
    site.pages["/"] = article("home", comments)
    assert run_process("crawl", site.url, "--delay", 0)[0] == 0
    pages = [begin(browser, link) for link in labelling("first", "second", "third")]
    for done in range(1, 67):
        for number, page in enumerate(pages):
            keys = f"{3 + number % 2}8s" if "moths" in page.inner_text("mark") else "09"
            page.keyboard.type(f"{keys}\n")
        for page in pages:
            expect(page.locator("#progress")).to_contain_text(f": {done} labelled")

    assert json.loads(run("agreement", "--json"))["A3"]["1-2"]["kappa"] == 1
    assert "Wrote 66 sentences" in run("export", "-o", "labelled.csv")
    for task, label in (("kinds", "sexism"), ("six", "hate")):
        settings = [SVM, "--data", "labelled.csv", "--set", f"task={task}"]
        for command in (["train"], ["export", "-o", task]):
            result = biasly("lab", *command, *settings)
            assert result.exit_code == 0, result.stderr
        verdicts = [
            json.loads(biasly("check", "--model", task, "--json", text).stdout)
            for text in ("The moths flutter near the school.", "The market opens early.")
        ]
        assert [label in verdict["labels"] for verdict in verdicts] == [True, False]
        assert verdicts[0]["scores"]["toxicity"] is None
