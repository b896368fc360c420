"""Comparing two sources whose flag rates are alike, though their shares of hate are not."""

import csv
import json
import re
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest
from sklearn.metrics import cohen_kappa_score

pytestmark = pytest.mark.usefixtures("_in_scratch_folder")

# Of each hundred rows: hits, misses and false alarms. "blog" has 28% hate and 11% flags, and
# "news" has 8% and 9%.
SOURCES = {"blog": (400, 10, 18, 1), "news": (1600, 6, 2, 3)}


def save_scan(sources=SOURCES, name="scanned.csv"):
    """The verdicts are written here so that the counts depend on no model."""
    rows = []
    for source, (size, hits, misses, false_alarms) in sources.items():
        kinds = ["hit"] * hits + ["miss"] * misses + ["false alarm"] * false_alarms
        for n in range(size):
            kind = dict(enumerate(kinds)).get(n % 100, "pass")
            is_flagged, groups = kind in ("hit", "false alarm"), ["women", "Jews"][: n % 3]
            span = {"start": 0, "end": 1, "labels": ["hate"], "scores": {}, "groups": groups}
            rows.append(
                {
                    "source": source,
                    "author": f"writer {n % 7}",
                    "thread_id": f"{source}-{n // 25}",  # flags come in runs, so threads differ
                    "posted": f"2026-0{n // 100 % 2 + 1}-{n % 28 + 1:02}T{n % 24:02}:00",
                    "body": f"A {kind}, number {len(rows)}.",
                    "biasly_flagged": is_flagged,
                    "biasly_labels": "hate" * is_flagged,
                    "biasly_hate": 0.9 if is_flagged else 0.2 if n % 2 else 0.01,
                    "biasly_spans": json.dumps([span] * is_flagged),
                    "biasly_model": "made-up",
                    "biasly_language": "de" if n % 199 == 198 else "en",
                }
            )
    save(name, rows)


def save(path, rows, **dialect):
    with Path(path).open("w") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)


def load(path):
    with Path(path).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def label(path, output=None, yes="hit|miss", rows=slice(None), **dialect):
    table = load(path)
    for row in table[rows]:
        row["hate"] = "yes" if re.search(yes, row["text"]) else "no"
    save(output or path, table, **dialect)
    return table


@pytest.fixture
def report(biasly):
    """Reports as JSON, and gives a function that finds one record, with the rest as `whole`."""

    def report(*flags):
        result = biasly("report", "scanned.csv", "--json", *flags)
        assert result.exit_code == 0, result.stderr

        def find(**wanted):
            found = [one for one in find.whole["numbers"] if wanted.items() <= one.items()]
            assert len(found) < 2
            return found[0] if found else None

        find.whole, find.said = json.loads(result.stdout), result.stderr
        return find

    save_scan()
    return report


@pytest.fixture
def labelled(report, biasly):
    biasly("sample", "scanned.csv", "--by", "Source", "-o", "sample.csv")
    label("sample.csv")
    return "--labelled", "sample.csv"


def holds(record, truth):
    return record["low"] <= truth <= record["high"]


def test_labels_correct_each_group_and_their_difference(report, labelled):
    flags = report("--by", "source")
    assert flags(group="blog", measure="hate")["value"] == 0.11
    assert holds(flags(measure="difference", group="blog", versus="news", basis="model"), 0)

    find = report(*labelled)  # it knows what the sample was drawn by
    blog, news = (find(group=name, measure="hate", basis="labels") for name in SOURCES)
    assert (holds(blog, 0.28), holds(news, 0.08), blog["low"] > news["high"]) == (True,) * 3
    assert blog["labelled"] == 200  # a plain sample would give it half as many
    difference = find(measure="difference", group="blog", versus="news", basis="labels")
    assert 0 < difference["low"] < 0.2 < difference["high"]
    assert holds(find(section="total", measure="hate", basis="labels"), 0.12)
    assert holds(find(section="total", measure="recall"), 136 / 240)
    assert holds(find(section="total", measure="precision"), 136 / 188)
    assert "500 texts, stratified by source," in find.whole["methods"]


def test_other_breakdowns_and_periods_are_corrected_where_they_have_labels(report, labelled):
    find = report(*labelled, "--by", "author", "--period", "month")
    assert holds(find(by="month", group="2026-02-01", measure="hate", basis="labels"), 0.12)
    assert find(section="trend", measure="difference")["basis"] == "labels"
    assert find(group="writer 0", measure="hate", basis="labels")
    assert find(by="detected language", group="en", measure="hate", basis="labels")
    assert not find(group="de", basis="labels")
    assert find(group="de", versus="en")["basis"] == "model"
    assert "By detected language, your labels correct 1 of 2 shares. The others are" in find.said


def test_samples_of_different_designs_combine_and_may_be_unfinished(report, labelled, biasly):
    biasly("sample", "scanned.csv", "-o", "plain.csv", "--seed", "1")
    label("plain.csv", rows=slice(200), delimiter=";")
    find = report(*labelled, "--labelled", "plain.csv")
    assert holds(find(section="total", measure="hate", basis="labels"), 0.12)
    assert holds(find(group="blog", measure="hate", basis="labels"), 0.28)


def test_labelling_every_row_leaves_doubt_only_about_a_difference(report, biasly):
    biasly("sample", "scanned.csv", "--by", "thread_id", "--size", "2000", "-o", "all.csv")
    label("all.csv")
    find = report("--labelled", "all.csv", "--by", "source")
    blog = find(group="blog", measure="hate", basis="labels")
    assert (blog["low"], blog["value"], blog["high"]) == (0.28, 0.28, 0.28)
    difference = find(group="blog", versus="news")
    assert (difference["low"], difference["high"]) == pytest.approx((0.1557, 0.2475), abs=1e-3)


def test_small_groups_are_sampled_together(report, biasly):
    said = biasly("sample", "scanned.csv", "--by", "thread_id", "-o", "sample.csv").stderr
    assert "by themselves: 10. Smaller ones, sampled together: 70." in said
    label("sample.csv")
    find = report("--labelled", "sample.csv")
    assert holds(find(section="total", measure="hate", basis="labels"), 0.12)


def test_a_sample_is_refused_if_its_groups_have_changed(labelled, biasly):
    Path("edited.csv").write_text(Path("scanned.csv").read_text().replace("blog,", "news,"))
    assert "as they were drawn" in biasly("report", "edited.csv", "--json", *labelled).stderr
    Path("edited.csv").write_text(Path("scanned.csv").read_text().replace("source,", "site,"))
    assert 'drawn by "source"' in biasly("report", "edited.csv", "--json", *labelled).stderr


def test_a_sample_stored_by_an_earlier_release_is_read(report):
    save("scanned.csv", load("scanned.csv")[:2])
    Path("old.csv").write_text("biasly_sample,hate\nr1-cd2f00,yes\nR2-b71256,no\n")
    assert report("--labelled", "old.csv")(measure="hate", basis="labels")["value"] == 0.5


def test_clusters_widen_the_intervals_and_move_no_share(report, labelled):
    plain, clustered = report(*labelled), report(*labelled, "--cluster", "thread_id")
    for wanted in (
        {"section": "total", "measure": "flagged"},
        {"section": "total", "measure": "hate", "basis": "labels"},
        {"group": "blog", "measure": "hate", "basis": "model"},
        {"group": "blog", "versus": "news"},
        {"section": "trend", "measure": "difference"},
        {"section": "attacked", "group": "women", "measure": "hate"},
    ):
        narrow, wide = plain(**wanted), clustered(**wanted)
        assert wide["value"] == narrow["value"]
        assert wide["high"] - wide["low"] > 1.2 * (narrow["high"] - narrow["low"]), wanted
    assert "clustering by thread_id (80 clusters)" in clustered.whole["methods"]


def test_rows_with_no_cluster_are_independent(report):
    save("scanned.csv", [row | {"author": ""} for row in load("scanned.csv")])
    wanted = {"section": "total", "measure": "hate"}
    assert report("--cluster", "author")(**wanted) == pytest.approx(report()(**wanted))


def test_coders_are_combined_with_their_agreement(report, labelled):
    first, second = load("sample.csv")[:300], label("sample.csv", "strict.csv", yes="hit")[:300]
    save("strict.csv", second)
    find = report(*labelled, "--labelled", "strict.csv")
    answers = [[row["hate"] for row in rows] for rows in (first, second)]
    kappa = find(measure="kappa", group="sample.csv", versus="strict.csv")
    assert (kappa["rows"], kappa["value"]) == (300, pytest.approx(cohen_kappa_score(*answers)))
    assert find(measure="alpha")["value"] == pytest.approx(kappa["value"], abs=0.01)
    assert "300 had several labels (Krippendorff's alpha 0." in find.whole["methods"]


def test_the_groups_attacked_are_counted_once_a_row(report):
    find, rows = report(), load("scanned.csv")
    for group in ("women", "Jews"):
        expected = sum(group in row["biasly_spans"] for row in rows)
        found = find(section="attacked", group=group)
        assert (found["count"], found["value"]) == (expected, expected / 2000)


def test_a_baseline_can_be_chosen(report, biasly):
    assert report("--by", "source", "--baseline", "Blog")(group="news", versus="blog")
    result = biasly("report", "scanned.csv", "--json", "--by", "source", "--baseline", "wiki")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "news, blog" in result.stderr


def test_numbers_and_figures_are_saved(report):
    save_scan({"=1+1": (100, 1, 1, 1), "news": (100, 5, 1, 1)})
    find = report("--by", "source", "--numbers", "numbers.csv", "--figures", "figures")
    table = load("numbers.csv")
    assert [row["value"] for row in table] == [str(one["value"]) for one in find.whole["numbers"]]
    assert "'=1+1" in [row["group"] for row in table]
    assert "=1+1" in "".join(ElementTree.parse("figures/by-1-source.svg").getroot().itertext())
    whole = report("--numbers", "numbers.json").whole
    assert json.loads(Path("numbers.json").read_text()) == whole


def test_suggested_commands_keep_the_options_and_work(biasly):
    def suggested(*arguments):
        result = biasly(*arguments)
        assert result.exit_code == 0, result.stderr
        return [shlex.split(line) for line in re.findall(r"^  biasly (.*)", result.stderr, re.M)]

    Path("my scans").mkdir()
    save_scan({"blog": (60, 9, 9, 1), "news": (60, 6, 2, 3)}, "my scans/a.dat")
    reading = ["--text-column", "body", "--format", "csv"]
    given = ["report", "my scans/a.dat", "--period", "week", "--numbers", "n.csv", *reading]
    _, _, by_source, clustered = suggested(*given)
    assert by_source == [*given, "--by", "source"]
    assert clustered == [*given, "--cluster", "thread_id"]
    draw, again, _ = suggested(*by_source)
    assert draw == ["sample", "my scans/a.dat", "--by", "source", *reading, "-o", "sample.xlsx"]
    assert sorted(again) == sorted([*by_source, "--labelled", "sample.xlsx"])
    assert suggested(*draw) == [["report", *draw[1:-2], *again[-2:], "-o", "report.html"]]


def test_the_page_marks_flag_rates_and_reads_on_a_phone_in_the_dark(labelled, biasly, browser):
    biasly("report", "scanned.csv", *labelled, "-o", "report.html")
    page = browser.new_page(viewport={"width": 390, "height": 800}, color_scheme="dark")
    page.set_content(Path("report.html").read_text())
    assert page.get_by_role("row", name=re.compile("^de .*Flag rate only")).count() == 1
    assert page.get_by_role("row", name=re.compile("^blog .*Your labels Yes")).count() == 1
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 28)"
    assert not page.evaluate(
        "[...document.querySelectorAll('html, .scrolls')].some(e => e.scrollWidth > e.clientWidth)"
    )
    smallest = page.evaluate("""Math.min(...[...document.images].flatMap(image => {
        const svg = atob(image.src.split(",")[1]);
        const scale = image.width / svg.match(/viewBox="0 0 ([\\d.]+)/)[1];
        return [...svg.matchAll(/font(?:-size)?: ([\\d.]+)px/g)].map(size => size[1] * scale);
    }))""")
    assert 11 <= smallest <= 16
    page.close()
