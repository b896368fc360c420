import json
from pathlib import Path

import pytest

from biasly import BiaslyError
from biasly.lab.corpora.own import load_own
from biasly.lab.settings.experiment import Source

SVM = Path(__file__).parents[2] / "experiments" / "erased-svm.toml"

pytestmark = pytest.mark.usefixtures("_in_scratch_folder")


def labels(content, **settings):
    Path("a.csv").write_text(content)
    rows = load_own("own", Source(file="a.csv", **settings))
    return [(row.hate, row.racism, row.sexism) for row in rows]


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


def test_a_table_becomes_a_model_that_owns_up_to_its_labels(biasly, toy_files):
    lines = (toy_files / "kinds.csv").read_text().replace("racism", "none")
    Path("mine.csv").write_text(lines)
    figures = json.loads(biasly("lab", "train", SVM, "--data", "mine.csv", "--json").stdout)
    assert figures["weighted_f1"] > 0.95 > figures["majority"]["weighted_f1"]
    assert (figures["rows"]["test"], figures["reported_on"]) == (30, "test")
    assert biasly("lab", "export", SVM, "--data", "mine.csv", "-o", "model").exit_code == 0
    assert str(Path.cwd()) not in Path("model/config.json").read_text()
    verdict = json.loads(biasly("check", "--model", "model", "--json", "the moths").stdout)
    assert (verdict["flagged"], verdict["scores"]["racism"]) == (True, None)
    assert biasly("scan", "mine.csv", "--model", "model", "-o", "out.csv").exit_code == 0

    Path("mine.csv").write_text(lines + "\nthe garden,none")
    assert "Train it first" in biasly("lab", "export", SVM, "--data", "mine.csv", "-o", "m").stderr


@pytest.mark.parametrize(
    ("rows", "flags", "complaint"),
    [
        ("a,0\nb,0\n", [], "rows with a label and rows without"),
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
