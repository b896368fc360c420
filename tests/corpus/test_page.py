import json
from pathlib import Path

from playwright.sync_api import expect

from tests.corpus.sites import article, sentence

SVM = Path(__file__).parents[2] / "experiments" / "erased-svm.toml"


def begin(browser, link):
    page = browser.new_page()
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


def test_from_a_crawl_to_a_verdict(browser, site, finish, run, labelling, biasly):
    """In this toy world, sentences about moths are "sexist"."""
    comments = [sentence(n, *["moths", "flutter"] * (1 - n % 2)) for n in range(60)]
    site.pages["/"] = article("home", comments)
    assert finish("crawl", site.url, "--delay", 0)[0] == 0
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
