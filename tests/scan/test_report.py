import csv
import json
import re
import shutil
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from biasly.cli import main
from biasly.scan.scanned import open_scanned
from biasly.tables import ReadOptions
from tests.detect.write_toy_model import SEXIST

GRAVE = "Drat the wasps ran near our garden."
MARKUP = "<img src=x onerror=alert(1)> $x^$ {{ 7 * 7 }}"
FLAGGED_LABELS = r'true,"[a-z_,]+"'  # in a line of CSV

pytestmark = pytest.mark.usefixtures("_in_scratch_folder", "_toy_by_default")


@pytest.fixture(scope="module")
def scanned(tmp_path_factory, _toy_by_default):
    """Of 400 rows, 10 are sexist in January and 50 in February."""
    folder = tmp_path_factory.mktemp("scanned")
    with (folder / "a.csv").open("w") as file:
        csv.writer(file).writerow(["posted", "forum", "text"])
        for n in range(400):
            is_sexist = n % (20 if n < 200 else 4) == 0
            text = f"{SEXIST} {MARKUP * (n == 0)}" if is_sexist else f"Train {n % 7} was late."
            day = f"2026-0{n // 200 + 1}-{n % 200 // 10 + 1:02}"
            csv.writer(file).writerow([day, "news" if n % 2 else MARKUP, text])
    CliRunner().invoke(main, ["scan", str(folder / "a.csv"), "-o", str(folder / "scanned.csv")])
    return folder / "scanned.csv"


@pytest.fixture
def report(biasly, browser):
    """Make a report and open it. It must load nothing and run nothing."""
    context, events = browser.new_context(offline=True), []

    def report(*arguments):
        result = biasly("report", *arguments, "-o", "report.html")
        assert result.exit_code == 0, result.stderr
        page = context.new_page()
        for event in ("request", "dialog", "pageerror", "console"):
            page.on(event, events.append)
        page.set_content(Path("report.html").read_text())
        return page

    yield report
    context.close()
    assert events == []


def cells(page, name):
    return page.get_by_role("row").filter(has_text=name).first.get_by_role("cell").all_inner_texts()


def before_the_error_rates():
    return Path("report.html").read_text().partition("The model and its errors")[0]


def flagged_passages(toy, text):
    return [text[span.start : span.end] for span in toy.check(text).spans]


def label(path, answer):
    book = openpyxl.load_workbook(path)
    for number, (_, truth, text) in enumerate(book.active.iter_rows(min_row=2)):
        truth.value = answer(number, text.value)
    book.save(path)


def test_a_report_gives_shares_trend_breakdown_and_model(report, scanned, toy):
    page = report(scanned, "--by", "forum")
    words = " ".join(page.inner_text("main").split())
    assert cells(page, "15.0%") == ["flagged", "60", "15.0%", "11.8% to 18.8%"]
    assert cells(page, "onerror")[:4] == [MARKUP, "200", "60", "30.0%"]
    assert "5.0% before 2026-02-01 and 25.0% from then on. That rise is more than" in words
    assert "The share flagged is not the share of hate." in words
    assert re.search(rf"{toy.model}.* hate {toy.thresholds['hate']}", words)
    assert "Others wrongly labelled" in words
    drawn = page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")
    assert len(drawn) >= 5
    assert all(drawn)


def test_a_passage_is_blurred_until_clicked_and_stays_text(report, scanned):
    passages = report(scanned).locator(".passage")
    assert passages.count() == 2  # a text that was posted again shows once
    passage = passages.filter(has_text="onerror")
    expect(passage.locator(".blurred")).to_have_css("filter", re.compile("blur"))
    expect(passage.locator("p")).to_be_hidden()
    passage.locator("summary").click()
    assert passage.locator("p").inner_text() == f"{SEXIST} {MARKUP}"
    assert passage.locator("mark").first.inner_text().startswith(SEXIST)


def test_a_passage_is_named_by_its_id(report, biasly):
    Path("a.csv").write_text(f"Comment ID,text\n007,{SEXIST}\n")
    biasly("scan", "a.csv", "-o", "b.csv")
    assert "id 007:" in report("b.csv").inner_text(".passage")


def test_a_passage_runs_in_the_direction_of_its_script(report, biasly):
    Path("terms.txt").write_text("القطار", "utf-8")
    Path("a.txt").write_text("تأخر القطار مرة أخرى.", "utf-8")
    biasly("scan", "a.txt", "-o", "b.csv", "--always-flag", "terms.txt")
    page = report("b.csv")
    for part in (".blurred", ".passage p"):
        expect(page.locator(part)).to_have_css("direction", "rtl")


def test_a_samples_texts_wrap(biasly, scanned):
    biasly("sample", scanned, "-o", "sample.xlsx")
    assert openpyxl.load_workbook("sample.xlsx").active["C2"].alignment.wrap_text


def test_a_report_can_hold_no_comment(biasly, scanned):
    biasly("report", scanned, "-o", "report.html", "--passages", "0")
    assert "moths" not in Path("report.html").read_text()


@pytest.mark.parametrize("extension", [".jsonl.gz", ".parquet", ".xlsx"])
def test_every_format_gives_the_same_report(extension, biasly, scanned):
    biasly("scan", scanned, "-o", f"scanned{extension}")
    other = biasly("report", f"scanned{extension}", "--json", "--by", "forum").stdout
    expected = biasly("report", scanned, "--json", "--by", "forum").stdout
    assert other.replace(f"scanned{extension}", "scanned.csv") == expected != ""


def test_a_scan_of_flagged_rows_gives_shares_only_where_it_has_the_total(report, biasly, scanned):
    biasly("scan", scanned, "-o", "some.csv", "--threshold", "hate=0.621", "--only-flagged")
    page = report("some.csv", "--by", "forum")
    words = page.inner_text("main")
    assert all(part in words for part in ("hate 0.621", "this scan changed"))
    assert cells(page, "15.0%") == ["flagged", "60", "15.0%", "11.8% to 18.8%"]
    assert cells(page, "onerror")[:2] == [MARKUP, "60"]
    assert cells(page, "toxicity (among flagged rows)")[2:] == ["", ""]
    assert "100.0%" not in before_the_error_rates()

    assert "only flagged rows" in biasly("sample", "some.csv", "-o", "sample.xlsx").stderr
    label("sample.xlsx", lambda number, text: "yes" if number < 30 else "no")
    page = report("some.csv", "--labelled", "sample.xlsx")
    assert "Hate among flagged rows, by people's labels\n50.0%" in page.inner_text(".headline")
    assert "All rows" not in page.content()


def test_an_older_scan_of_flagged_rows_gives_counts(biasly, scanned):
    header, *lines = scanned.read_text().splitlines(keepends=True)
    Path("old.csv").write_text(header + "".join(line for line in lines if SEXIST in line))
    assert "Flagged: 60 rows.\n" in biasly("report", "old.csv", "-o", "report.html").stderr
    assert "100.0%" not in before_the_error_rates()


def test_an_older_scans_totals_count_the_labels_of_its_spans(report, scanned):
    Path("old.csv").write_text(re.sub(FLAGGED_LABELS, "true,hate", scanned.read_text()))
    assert Path("old.csv").read_text() != scanned.read_text()
    assert cells(report("old.csv"), "sexism")[1] == "60"


def test_a_long_comment_shows_its_gravest_span(report, biasly, toy):
    filler = " The train was late." * 60
    text = f"{SEXIST}{filler} {GRAVE}{filler}"
    Path("a.jsonl").write_text(json.dumps({"text": text}))
    biasly("scan", "a.jsonl", "-o", "b.jsonl")
    both = {SEXIST, GRAVE}
    assert both <= set(flagged_passages(toy, text))
    assert both.intersection(report("b.jsonl").locator("mark").all_text_contents()) == {GRAVE}


@pytest.mark.parametrize("padding", [0, 40])
@pytest.mark.parametrize(
    ("column", "platform", "source"),
    [
        (
            "content",
            "spoiler_text",
            "<blockquote>No.</blockquote><p>Tea &amp; 😀.{}</p><p><i>The moths</i> ran late.</p>",
        ),
        ("body", "subreddit", "&gt; Quoted.\n\nTea &amp; 😀.{}\n\n- *The moths* ran late.\n- `a`"),
    ],
)
def test_a_passage_is_quoted_without_its_markup(column, platform, source, padding, report, biasly):
    text = source.format(" The train ran late." * padding)
    Path("a.jsonl").write_text(json.dumps({column: text, platform: "a"}))
    biasly("scan", "a.jsonl", "-o", "b.csv")
    page = report("b.csv")
    assert page.locator("mark").all_text_contents() == ["The moths ran late."]
    words = " ".join(page.text_content(".passage p").split())
    assert words.endswith(
        f"{'The train ran late.' if padding else 'Tea & 😀.'} The moths ran late."
    )
    assert words.startswith("…" if padding else "Tea")


def test_a_quotation_that_the_scan_read_is_quoted(report, biasly):
    Path("a.jsonl").write_text(json.dumps({"body": f"> {SEXIST}", "subreddit": "a"}))
    biasly("scan", "a.jsonl", "-o", "b.csv", "--markup", "none")
    assert report("b.csv").locator("mark").all_text_contents() == [f"> {SEXIST}"]


def test_the_formula_guard_is_not_shown_and_shifts_no_span(report, biasly, toy):
    text = f"@bob thanks for the map. {SEXIST}"
    Path("a.csv").write_text(f"id,@author,text\n-a1,@bob,{text}\n-a2,@eve,Good night.\n")
    biasly("scan", "a.csv", "-o", "b.csv")
    page = report("b.csv", "--by", "@author")
    assert cells(page, "bob")[:3] == ["@bob", "1", "1"]
    assert "id -a1:" in page.inner_text(".passage")
    assert page.text_content(".passage p") == text
    assert page.locator("mark").all_text_contents() == flagged_passages(toy, text)
    biasly("sample", "b.csv", "-o", "sample.xlsx")
    assert text in [row[2] for row in openpyxl.load_workbook("sample.xlsx").active.values]


@pytest.mark.parametrize("opening", ["@bob thanks.", "'@bob thanks.'"])
def test_spans_fit_a_text_that_starts_with_its_own_apostrophe(opening, biasly, toy):
    text = f"{opening} {GRAVE}"
    Path("a.csv").write_text(f"id,text\n1,{text}\n2,{text} Good night.\n")
    biasly("scan", "a.csv", "-o", "b.csv")
    with open_scanned(Path("b.csv"), ReadOptions()) as table:
        marked = [row.text[span.start : span.end] for row in table.rows() for span in row.spans]
    both = flagged_passages(toy, text) + flagged_passages(toy, f"{text} Good night.")
    assert marked == [passage.removeprefix("'") for passage in both]
    assert marked.count(GRAVE) == 2


def test_a_models_own_label_is_reported_from_its_column(report, scanned, toy):
    header, *lines = re.sub(FLAGGED_LABELS, 'true,"hate,spam"', scanned.read_text()).splitlines()
    Path("b.csv").write_text(f"{header},biasly_spam\n" + "".join(f"{row},0.7\n" for row in lines))
    assert cells(report("b.csv"), "spam")[:3] == ["spam", "60", "15.0%"]
    with open_scanned(Path("b.csv"), ReadOptions()) as table:
        assert next(table.rows()).scores.keys() == {*toy.thresholds, "spam"}


def test_a_missing_trend_is_explained(biasly, scanned):
    biasly("scan", scanned, "-o", "b.csv", "--drop", "posted")
    assert "There is no trend" in biasly("report", "b.csv", "-o", "report.html").stderr
    assert "There is no trend" in Path("report.html").read_text()


def test_samples_combine_and_a_row_labelled_twice_counts_once(biasly, scanned):
    def share(*names):
        flags = [part for name in names for part in ("--labelled", f"{name}.xlsx")]
        return biasly("report", scanned, *flags, "-o", "report.html").stderr

    def answer(text):
        return "yes" if "moths" in text else "no"

    for name in ("first", "rest", "lenient"):
        biasly("sample", scanned, "-o", f"{name}.xlsx")
    label("first.xlsx", lambda number, text: answer(text) if number < 250 else None)
    label("rest.xlsx", lambda number, text: answer(text) if number > 150 else None)
    label("lenient.xlsx", lambda number, text: "no")
    assert "15.0% (95%: 15.0% to 15.0%)" in share("first", "rest")
    label("first.xlsx", lambda number, text: answer(text))
    disputed = share("first", "lenient", "first")
    assert "labels: 7.5%" in disputed
    assert "label differently: 60." in disputed


def test_no_input_is_overwritten(biasly, scanned):
    biasly("sample", scanned, "-o", "sample.csv")
    Path("report.html").symlink_to("sample.csv")
    flags = "--labelled", scanned, "--labelled", "sample.csv", "-o", "report.html"
    assert "never overwritten" in biasly("report", scanned, *flags).stderr


def test_labels_correct_the_share(report, biasly, scanned):
    biasly("sample", scanned, "-o", "sample.xlsx", "--size", "100")
    header, *rows = openpyxl.load_workbook("sample.xlsx").active.values
    assert (header, len(set(rows))) == (("biasly_sample", "hate", "text"), 100)

    # To this labeller every flag is a false alarm. The last rows are left undone.
    label("sample.xlsx", lambda number, text: "No" if number < 90 else None)
    page = report(scanned, "--labelled", "sample.xlsx")
    _, value, interval = cells(page, "All rows")
    assert (value, interval[:7]) == ("0.0%", "0.0% to")
    assert 1 < float(interval[7:-1]) < 15
    assert "Another 10 rows of the sample have no label" in page.inner_text("main")

    biasly("sample", scanned, "-o", "all.xlsx")
    label("all.xlsx", lambda number, text: "yes" if "moths" in text else "no")
    page = report(scanned, "--labelled", "all.xlsx")
    assert cells(page, "All rows") == ["All rows", "15.0%", "15.0% to 15.0%"]


def test_a_sample_that_does_not_fit_is_refused(biasly, scanned):
    def complaint(table):
        return biasly("report", table, "--labelled", "sample.xlsx", "-o", "report.html").stderr

    biasly("sample", scanned, "-o", "sample.xlsx")
    assert "may hold labels" in biasly("sample", scanned, "-o", "sample.xlsx").stderr
    assert "no label yet" in complaint(scanned)
    label("sample.xlsx", lambda number, text: "maybe")
    assert "row 2" in complaint(scanned)
    label("sample.xlsx", lambda number, text: "yes" if number < 3 else None)
    assert 'never "no"' in complaint(scanned)
    label("sample.xlsx", lambda number, text: "no")
    header, *lines = scanned.read_text().splitlines(keepends=True)
    Path("sorted.csv").write_text(header + "".join(reversed(lines)))
    assert "order unchanged" in complaint("sorted.csv")
    assert not Path("report.html").exists()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["a.csv", "-o", "r.html"], "Scan it first"),
        (["scanned.csv", "-o", "r.pdf"], "r.html"),
        (["scanned.csv", "-o", "r.html", "--by", "author"], "posted, forum"),
    ],
)
def test_a_mistake_is_explained(arguments, complaint, biasly, scanned):
    shutil.copytree(scanned.parent, ".", dirs_exist_ok=True)
    result = biasly("report", *arguments)
    assert result.exit_code == 2
    assert complaint in result.stderr
