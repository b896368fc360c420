"""Threats flag a row, but they are never counted as hate."""

import csv
import json
import re
from pathlib import Path

import pytest

from tests.detect.write_toy_model import SEXIST
from tests.serving import STORED_MODEL

pytestmark = pytest.mark.usefixtures("_in_scratch_folder", "_toy_by_default")

HATE, THREAT = SEXIST.rstrip("."), "I will find you and hurt you"


def save_scan(flag_on=(), only_flagged=False):
    """Each month has 100 rows, of which 10 are hate. February also has 40 threats.

    The verdicts are written here so that the counts depend on no model.
    """
    rows = []
    for n in range(200):
        label = "hate" if n % 10 == 0 else "threat" if n >= 100 and n % 10 < 5 else ""
        row = {
            "posted": f"2026-0{n // 100 + 1}-15",
            "forum": "news" if n < 100 else "games",
            "text": f"{ {'hate': HATE, 'threat': THREAT, '': 'Good night'}[label] }, {n}.",
            "biasly_flagged": label in (flag_on or ("hate", "threat")),
            "biasly_labels": label,
            "biasly_hate": 0.9 if label == "hate" else 0.01,
            "biasly_threat": 0.9 if label == "threat" else 0.01,
            "biasly_severity": {"hate": 4, "threat": 3, "": 0}[label],
            "biasly_notes": "unsupported_language" * (n == 9),
            "biasly_model": "made-up",
        }
        row |= {"biasly_flag_on": ",".join(flag_on)} if flag_on else {}
        row |= {"biasly_rows_scanned": 200} if only_flagged else {}
        rows += [row] if row["biasly_flagged"] or not only_flagged else []
    with Path("a.csv").open("w") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture
def report(biasly):
    """The report's words, with a bar after each cell of a table."""

    def report(*flags):
        result = biasly("report", "a.csv", "-o", "report.html", *flags)
        assert result.exit_code == 0, result.stderr
        html = Path("report.html").read_text().replace("</td>", " | ")
        return " ".join(re.sub("<[^>]*>", " ", html).split()) + result.stderr

    return report


def label_sample(biasly):
    biasly("sample", "a.csv", "-o", "sample.json")
    rows = json.loads(Path("sample.json").read_text())
    answers = [row | {"hate": "yes" if HATE in row["text"] else "no"} for row in rows]
    Path("sample.json").write_text(json.dumps(answers))


def test_a_threat_in_a_real_scan_is_flagged_and_reported_apart_from_hate(report, biasly):
    texts = [
        "The train ran late again sting near our garden.",  # the toy model's threat
        "The library opens early today moths near our garden.",  # and its hate
        "El tren llegó tarde otra vez.",
        "Kirjasto on tänään suljettu ja avataan jälleen huomenna aamulla.",
    ]
    Path("a.txt").write_text("\n".join(texts), "utf-8")
    said = biasly("scan", "a.txt", "-o", "a.csv").stderr
    for line in (r"flagged +2 .*for hate or threat", "hate +1 ", "unsupported language +1 "):
        assert re.search(line, said)
    with Path("a.csv").open() as file:
        assert [row["biasly_language"] for row in csv.DictReader(file)] == ["en", "en", "es", "fi"]
    assert "By the model's labels: hate 1, threat 1." in report()


def test_a_scan_by_a_model_without_threats_does_not_count_them(report, biasly):
    Path("a.txt").write_text(f"{HATE}.\nThe train was late.")
    assert "(for hate)" in biasly("scan", "a.txt", "-o", "a.csv", "--model", STORED_MODEL).stderr
    words = report("--model", STORED_MODEL)
    assert "By the model's labels: hate 1." in words
    assert "threat" not in words.lower()


def test_shares_trend_and_breakdown_keep_hate_and_threats_apart(report):
    save_scan()
    words = report("--by", "forum")
    assert "Flagged 30.0% 60 rows Hate, by the model 10.0% 20 rows" in words
    assert "Threats, by the model 20.0% 40 rows" in words
    assert "10.0% before 2026-02-15 and 10.0% from then on. Chance could explain" in words
    assert "games | 100 | 10 | 10.0% | 5.5% to 17.4% | 40 |" in words
    assert "it has the label hate or threat" in words
    assert "not trained on, whose scores are less reliable: 1." in words
    assert "By the model's labels: hate 20, threat 40." in words


@pytest.mark.parametrize(("limit", "threats"), [(1, 0), (2, 1), (6, 3), (50, 30)])
def test_graver_hate_does_not_crowd_threats_out_of_the_passages(limit, threats, report):
    save_scan()
    words = report("--passages", limit)
    assert words.count(": threat, severity") == threats
    assert words.count(": hate, severity") == limit - threats


@pytest.mark.parametrize("flag_on", [(), ("threat",)])
def test_a_sample_is_stratified_by_the_hate_label(flag_on, report, biasly):
    save_scan(flag_on)
    label_sample(biasly)
    words = report("--labelled", "sample.json")
    assert "All rows | 10.0% |" in words
    assert re.search(r"model calls hate \| 100.0% \|.*The others \| 0.0% \|", words)


def test_a_scan_of_flagged_rows_gives_shares_only_for_the_labels_that_flag(report, biasly):
    save_scan(only_flagged=True)
    label_sample(biasly)
    words = report("--labelled", "sample.json", "--by", "forum")
    for row in ("hate | 20 | 10.0%", "threat | 40 | 20.0%", "games | 10 | 40 |"):
        assert row in words
    assert re.search(r"All flagged rows \| 33.3% \|.*model calls hate \| 100.0%", words)

    save_scan(["threat"], only_flagged=True)
    words = report()
    assert "hate (among flagged rows) | 0 | | | threat | 40 | 20.0%" in words
    assert "it has the label threat," in words


def test_rows_flagged_as_threats_do_not_lower_the_advised_threshold_for_hate(biasly):
    rows = [(HATE, "yes", "hate")] * 20 + [(f"{HATE}!", "no", "hate"), ("Hello", "no", "threat")]
    lines = [f"{text},{truth},true,{labels}\n" for text, truth, labels in rows]
    Path("a.csv").write_text("text,hate,biasly_flagged,biasly_labels\n" + "".join(lines))
    metrics = json.loads(biasly("evaluate", "a.csv", "--json").stdout)
    assert (metrics["rows"], metrics["only_flagged"]) == (21, True)
    assert metrics["notes"][0] == "Rows flagged for another label, left out: 1."
    assert metrics["at_wanted_precision"]["threshold"] > 0.3

    Path("a.csv").write_text("text,hate,biasly_flagged,biasly_labels\n" + lines[0] + lines[-1])
    assert "both a yes and a no" in biasly("evaluate", "a.csv").stderr
