"""Groups, rules, rival models and disagreements, with the toy model and its cue words."""

import csv
import json
import re
from pathlib import Path

import pytest

from tests.detect.write_toy_model import TOY_MODEL
from tests.serving import STORED_MODEL

pytestmark = pytest.mark.usefixtures("_in_scratch_folder")

HATE, THREAT = "the wasps ran late again today.", "our sting ran near the garden."
RUDE, HARMLESS = "drat the meeting ran late.", "the train ran late."
ROWS = [  # forum, text, hate, threat and action
    ("news", HATE, "yes", "no", "removed"),
    ("news", HARMLESS, "yes", "", "removed"),
    ("news", THREAT, "no", "yes", "removed"),
    ("news", HARMLESS, "no", "no", "kept"),
    ("games", HATE, "no", "no", "kept"),
    ("games", RUDE, "no", "", "removed"),
    ("games", "not judged", "", "", ""),
]


@pytest.fixture
def evaluate(biasly):
    with Path("a.csv").open("w") as file:
        csv.writer(file).writerows([("forum", "text", "hate", "threat", "action"), *ROWS])
    return lambda *flags: biasly("evaluate", "a.csv", "--model", TOY_MODEL, *flags)


def test_each_group_has_its_own_rates_and_null_for_what_it_cannot_show(evaluate):
    news, games = json.loads(evaluate("--by", "Forum", "--json").stdout)["by"]["forum"]
    rates = "group", "rows", "precision", "recall", "false_alarm_rate"
    assert [news[key] for key in rates] == ["news", 4, 1, 0.5, 0]
    assert [games[key] for key in rates] == ["games", 2, 0, None, 0.5]
    shown = evaluate("--by", "forum", "--by", "language").stdout
    assert re.search(r"games +2 +0.0% \(0 to 79\) +- +50.0% \(9 to 91\)", shown)
    assert "By detected language" in shown


@pytest.mark.parametrize(
    ("flags", "label", "column", "confusion"),
    [
        ("--label flagged", "hate or threat", "hate or threat", [2, 1, 1, 1]),
        ("--label flagged --label-column action", "hate or threat", "action", [2, 1, 2, 1]),
        (
            "--flag-on hate --flag-on insult --label-column action",
            "hate or insult",
            "action",
            [2, 1, 2, 1],
        ),
        ("--flag-on insult --label hate", "hate", "hate", [1, 1, 1, 3]),
    ],
)
def test_a_rule_is_judged_as_a_whole(flags, label, column, confusion, evaluate):
    flags = flags.split() + ["--positive", "removed"] * ("action" in flags)
    found = json.loads(evaluate(*flags, "--json").stdout)
    assert (found["label"], found["label_column"]) == (label, column)
    assert list(found["confusion"].values()) == confusion


def test_the_advice_for_a_rule_gives_what_its_curve_says(evaluate):
    rule = "--label", "flagged", "--precision", "60%"
    advised = re.search(r"--threshold hate=(\S+) --threshold threat=\1", evaluate(*rule).stdout)
    curve = json.loads(evaluate(*rule, "--json").stdout)["curve"]
    point = next(point for point in curve if point["threshold"] == float(advised[1]))
    found = json.loads(evaluate(*rule, *advised[0].split(), "--json").stdout)
    assert (found["precision"], found["recall"]) == pytest.approx(
        (point["precision"], point["recall"]), abs=1e-4
    )


def test_models_are_compared_on_the_same_rows(evaluate, biasly):
    found = json.loads(evaluate("--compare", STORED_MODEL, "--compare", TOY_MODEL, "--json").stdout)
    alone = json.loads(biasly("evaluate", "a.csv", "--model", STORED_MODEL, "--json").stdout)
    other, same = found["compared"]
    assert (other["model"], other["confusion"]) == (alone["model"], alone["confusion"])
    for name, difference in other["differences"].items():
        assert difference["value"] == pytest.approx(alone[name] - found[name])
    assert same["differences"]["f1"]["low"] < 0 == same["differences"]["f1"]["value"]
    assert evaluate("--compare", TOY_MODEL).stdout.count("could be chance") == 5
    refused = evaluate("--compare", STORED_MODEL, "--label", "threat")
    assert f"{alone['model']} does not score threat" in refused.stderr


def test_disagreements_are_saved_with_their_columns(evaluate):
    assert "disagree: 2." in evaluate("--disagreements", "wrong.json").stderr
    rows = json.loads(Path("wrong.json").read_text())
    assert [(row["forum"], row["text"], row["biasly_disagreement"]) for row in rows] == [
        ("news", HARMLESS, "miss"),
        ("games", HATE, "false_alarm"),
    ]
    assert rows[0]["biasly_score"] < 0.5 < rows[1]["biasly_score"]
    assert "never overwritten" in evaluate("--disagreements", "a.csv").stderr
