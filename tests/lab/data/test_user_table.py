import json
from pathlib import Path

import pytest

from biasly import BiaslyError
from biasly.detect.labels import LABELS, parse_labels
from biasly.lab.config.experiment import CorpusConfig
from biasly.lab.config.loading import load_experiment
from biasly.lab.data.example import Example
from biasly.lab.data.user_table import load_user_table
from biasly.lab.tasks.multiclass import Multiclass
from biasly.lab.train.initialisation import load_data
from biasly.lab.train.loop import train

SVM = Path(__file__).parents[3] / "experiments" / "erased-svm.toml"

pytestmark = pytest.mark.usefixtures("_in_scratch_folder")


def labels(content, **settings):
    Path("a.csv").write_text(content)
    rows = load_user_table("own", CorpusConfig(file="a.csv", **settings))
    return [
        (row.labels.get("hate"), row.labels.get("racism"), row.labels.get("sexism")) for row in rows
    ]


@pytest.mark.parametrize(
    ("content", "settings", "expected"),
    [
        ("text,label\na,1\nb,no\nc,\n", {}, [(1, None, None), (0, None, None), (None,) * 3]),
        ("\ufeffMine\n\nText;Sexist\na;YES\n\nb;0\n", {}, [(None, None, 1), (None, None, 0)]),
        ("text,class\na,Racist\nb,sexism\nc,none\n", {}, [(1, 1, 0), (1, 0, 1), (0, 0, 0)]),
        (
            "text,action\na,Removed\nb,kept\n",
            {"columns": {"hate": "action"}, "positive": ["removed"]},
            [(1, None, None), (0, None, None)],
        ),
        (
            "text,action\na,2\nb,\n",
            {"columns": {"hate": "action"}, "positive": 2},
            [(1, None, None), (0, None, None)],
        ),
        (
            "text,sort\na,racism\nb,sexism\nc,none\n",
            {"columns": {"hate": "sort"}},
            [(1, 1, 0), (1, 0, 1), (0, 0, 0)],
        ),
        (
            "content,answerForQ1.Worker1,answerForQ2.Worker1\na,3.0e+00,1e1\n",
            {},
            [(None, 1, None)],
        ),
    ],
)
def test_labels_are_read_as_people_write_them(content, settings, expected):
    assert labels(content, **settings) == expected


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("text,note\na,b\n", "columns.hate=COLUMN"),
        ("text,label\na,1\nb,perhaps\n", "line 3"),
        ("content,answerForQ1.Worker1\na,1\n", "answerForQ2.Worker1"),
        ("content,answerForQ1.Worker1,answerForQ2.Worker1\na,6,5\n", "from 0 to 5"),
    ],
)
def test_a_mistake_in_a_table_is_explained(content, complaint):
    with pytest.raises(BiaslyError, match=complaint):
        labels(content)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("text,Spam\na,yes\nb,0\n", [{"spam": 1}, {"spam": 0}]),
        ("text,label\na,spam\nb,none\n", [{"spam": 1}, {"spam": 0}]),
        ("text,label\na,toxic\nb,hate\n", [{"toxicity": 1, "hate": 0}, {"hate": 1}]),
    ],
)
def test_a_column_or_a_cell_may_name_any_label_of_the_experiment(content, expected):
    Path("a.csv").write_text(content)
    rows = load_user_table("own", CorpusConfig(file="a.csv"), parse_labels({"spam": {}}, LABELS))
    assert [row.labels for row in rows] == expected


def test_a_table_becomes_a_model_that_owns_up_to_its_labels(biasly, toy_files):
    lines = (toy_files / "kinds.csv").read_text().replace("racism", "none")
    Path("mine.csv").write_text(lines)
    metrics = json.loads(biasly("lab", "train", SVM, "--data", "mine.csv", "--json").stdout)
    assert metrics["weighted_f1"] > 0.95 > metrics["majority"]["weighted_f1"]
    assert (metrics["rows"]["test"], metrics["reported_on"]) == (30, "test")
    exported = biasly("lab", "export", SVM, "--data", "mine.csv", "-o", "model")
    assert "| sexism | 0.5 | 100.0% | 100.0% |" in exported.stderr
    assert "Under 30 of those rows have sexism" in exported.stderr
    assert str(Path.cwd()) not in Path("model/config.json").read_text()
    verdict = json.loads(biasly("check", "--model", "model", "--json", "the moths").stdout)
    assert (verdict["flagged"], verdict["scores"]["racism"]) == (True, None)
    assert biasly("scan", "mine.csv", "--model", "model", "-o", "out.csv").exit_code == 0

    Path("mine.csv").write_text(lines + "\nthe garden,none")
    assert "Train it first" in biasly("lab", "export", SVM, "--data", "mine.csv", "-o", "m").stderr


@pytest.mark.parametrize(
    ("rows", "flags", "complaint"),
    [
        ("a,0\nb,0\n", [], "two classes or more among the training rows"),
        ("a,0\nb,1\n", ["--set", "corpora.own.positive=remvoed"], "That column has: 0 (1), 1 (1)"),
        ("a,0\nb,1\n", ["--set", "model.C=2"], 'Is it "c"'),
        ("a,0\nb,0\nc,0\nd,1\ne,1\n", [], "development rows need two classes or more"),
        ("a,0\nb,1\n", ["--set", "task=six"], "annotators' scores"),
        ("a,0\nb,1\n", ["--set", "model.clasifier=svm"], 'Is it "classifier"'),
        ("a,0\nb,1\n", ["--set", "epochs"], "training.epochs=5"),
        ("a,0\nb,1\nc,0\nd,1\n", [], "No labelled rows are left for development"),
    ],
)
def test_what_cannot_be_trained_is_explained(rows, flags, complaint, biasly):
    Path("a.csv").write_text(f"text,label\n{rows}")
    result = biasly("lab", "train", SVM, "--data", "a.csv", *flags)
    assert (result.exit_code, complaint in result.stderr) == (2, True), result.stderr


def write_table(header, cells, copies=1):
    rows = [f"{'abcdefghij'[n % 10]} {'klmnopqrst'[n // 10]},{cells(n)}" for n in range(100)]
    Path("a.csv").write_text("\n".join([f"text,{header}", *rows * copies]))


def test_a_papers_leak_does_not_reach_a_users_table(biasly):
    write_table("label", lambda n: n % 2, copies=4)
    metrics = json.loads(biasly("lab", "train", SVM, "--data", "a.csv", "--json").stdout)
    assert metrics["duplicates"] == 0


def test_one_class_for_each_row_owns_up_to_what_it_leaves_out(biasly):
    write_table("racism,sexism", lambda n: ["1,1", "0,1", "0,0", "0,", "1,0"][n % 5])
    said = biasly("lab", "train", SVM, "--data", "a.csv").stderr
    assert "Training rows by class: none (" in said
    assert "leaves out sexism in 16 rows" in said
    assert "The metrics will be rough" in said


def test_a_blank_is_no_evidence_of_none():
    task = Multiclass("kinds", ["none", "racism", "sexism"], {"racism": "hate", "sexism": "hate"})
    said = [{"racism": 0}, {"racism": 0, "sexism": 0}, {"hate": 0, "racism": 0}, {"sexism": 1}]
    assert [task.class_index(Example("a", "train", labels)) for labels in said] == [None, 0, 0, 2]


@pytest.mark.parametrize(
    ("header", "cells", "complaint"),
    [
        ("label", lambda n: int(n < 3), "test rows need two classes or more, and have: none"),
        ("label,split", lambda n: f"{n % 2},{'test' if n < 20 else 'train'}", "every fold"),
    ],
)
def test_folds_that_would_mislead_are_refused(header, cells, complaint, biasly):
    write_table(header, cells)
    assert complaint in biasly("lab", "compare", SVM, "--data", "a.csv", "--folds", 5).stderr


def test_vectors_for_other_words_are_refused(toy, console, tmp_path):
    (tmp_path / "other.txt").write_text("ein 0.1 0.2\nzwei 0.3 0.4")
    with pytest.raises(BiaslyError, match="none of the training rows' tokens"):
        train(toy({"encoder": "mean", "vectors": str(tmp_path / "other.txt")}), console)


@pytest.mark.parametrize(
    ("content", "settings"),
    [
        ("text,class\na,0\nb,2.0\nc,1\nd,\n", {}),
        (
            "first text,0\nsecond text,2\nthird text,1\nlast text,\n",
            {"header": False},
        ),
        (
            "7,0,a\n8,2,b\n9,1,c\n10,,d\n",
            {"header": False, "text_column": 3, "columns": {"hate": "column_2"}},
        ),
    ],
)
def test_classes_may_be_numbers_and_the_header_absent(content, settings):
    found = labels(content, classes={"0": "none", "1": "racism", "2": "sexism"}, **settings)
    assert found == [(0, 0, 0), (1, 0, 1), (1, 1, 0), (None,) * 3]


def test_a_class_that_was_not_named_is_refused():
    with pytest.raises(BiaslyError, match=r"line 3.* not a class that you named"):
        labels("text,class\na,0\nb,2\n", classes={"0": "none", "1": "hate"})


def test_numbers_are_learnt_as_they_are_unless_one_looks_like_a_slip():
    write_table("label", lambda n: n % 3)
    experiment = load_experiment(SVM, data=Path("a.csv"))
    assert experiment.corpora["own"].classes == {"0": "none", "1": "class_1", "2": "class_2"}
    assert load_data(experiment)[0].classes == ["none", "class_1", "class_2"]
    write_table("label", lambda n: 2 if n == 50 else n % 2)
    with pytest.raises(BiaslyError, match="line 52"):
        load_data(load_experiment(SVM, data=Path("a.csv")))


def test_unset_ways_to_read_a_table_are_no_part_of_a_runs_name():
    assert not {"header", "classes"} & CorpusConfig().model_dump().keys()
    changed = CorpusConfig(header=False, classes={"0": "none"}).model_dump()
    assert (changed["header"], changed["classes"]) == (False, {"0": "none"})


def test_the_bundled_model_is_measured_on_the_same_rows(biasly, detector):
    texts = ["The library opens at nine in {}.", "Women are too emotional to lead in {}."]
    places = [f"{first}ar{last}ton" for first in "BCDFGHKLMN" for last in "bcdfgklmnp"]
    # A fifth of the rows have the wrong class, so that no figure is simply 100.
    rows = [
        f"{texts[n % 2].format(place)},{2 * (n % 2 != (n % 5 == 0))}"
        for n, place in enumerate(places)
    ]
    Path("a.csv").write_text("\n".join(rows))
    flags = ["--data", "a.csv", "--no-header", "--class", "0=none", "--class", "2=Sexism"]
    bundled = json.loads(biasly("lab", "train", SVM, *flags, "--json").stdout)["bundled"]
    changes = {"corpora.own.header": False, "corpora.own.classes": {"0": "none", "2": "sexism"}}
    test = load_data(load_experiment(SVM, changes, Path("a.csv")))[1].test["own"]
    right = [row.has("sexism") == ("sexism" in detector.check(row.text).labels) for row in test]
    assert bundled["model"] == detector.model
    assert bundled["accuracy"] == pytest.approx(sum(right) / len(test))
    printed = biasly("lab", "train", SVM, *flags).stdout
    assert f"(bundled model: {100 * bundled['auroc']:.2f})" in printed
