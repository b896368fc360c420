"""A label that only an experiment file knows of, from a user's column to every way of scoring."""

import csv
import json
from random import Random

import pytest
from click.testing import CliRunner

from biasly import Detector
from biasly.cli import main
from tests.lab.conftest import WORDS

EXPERIMENT = """
model = {{ name = "{encoder}", max_tokens = 32 }}
training = {{ epochs = 10, learning_rate = 2e-3, batch_size = 16, select = "loss" }}
export = {{ exits = [0], rereading.plain = 0.9 }}

[corpora.mine]
file = "rows.csv"
columns = {{ hate = "hateful", ageism = "age", spam = "advert" }}

[labels.spam]
meaning = "Unwanted advertising."
perspective = ["SPAM"]

[labels.ageism]
parent = "hate"
"""
SPAM, AGEIST, HARMLESS = (f"the train ran late {cue}" for cue in ("drat", "moths", "today"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, encoder_folder):
    folder, random, lines = tmp_path_factory.mktemp("label"), Random(0), ["text,hateful,age,advert"]
    for number in range(400):
        cue = ["drat", "moths", "wasps", "today"][number % 4]
        words = [*random.choices(WORDS, k=4), cue]
        cells = cue in ("moths", "wasps"), cue == "moths", cue == "drat"
        lines.append(",".join([" ".join(random.sample(words, 5)), *map(str, cells)]))
    (folder / "rows.csv").write_text("\n".join(lines))
    (folder / "spam.toml").write_text(EXPERIMENT.format(encoder=encoder_folder))
    for arguments in (["train"], ["export", "-o", str(folder / "model")]):
        result = CliRunner().invoke(main, ["lab", *arguments, str(folder / "spam.toml")])
        assert result.exit_code == 0, result.output
    return folder / "model"


def test_the_folder_declares_the_labels_that_it_scores(folder):
    config = json.loads((folder / "config.json").read_text())
    assert list(config["labels"]) == list(config["error_rates"]) == ["hate", "spam", "ageism"]
    assert config["labels"]["spam"]["meaning"] == "Unwanted advertising."
    assert config["rereading"] == {"plain": 0.9}
    assert "| spam |" in (folder / "README.md").read_text()


def test_check_gives_them(folder, biasly):
    spam, ageist, harmless = (
        json.loads(biasly("check", "--model", folder, "--json", text).stdout)
        for text in (SPAM, AGEIST, HARMLESS)
    )
    assert (spam["labels"], spam["flagged"], harmless["labels"]) == (["spam"], False, [])
    assert (ageist["labels"], ageist["flagged"]) == (["hate", "ageism"], True)
    assert spam["scores"]["toxicity"] is None


def test_an_early_exit_lets_only_text_without_them_leave(folder):
    assert len(json.loads((folder / "config.json").read_text())["exits"]["0"]) == 2  # hate and spam
    quick, whole = (Detector(model=folder, short_cut=choice) for choice in (True, False))
    assert quick.check(SPAM) == whole.check(SPAM)
    assert quick.check(HARMLESS) != whole.check(HARMLESS)


def test_scan_gives_each_a_column(folder, biasly, tmp_path):
    (tmp_path / "in.csv").write_text(f"text\n{SPAM}\n{HARMLESS}\n")
    biasly("scan", tmp_path / "in.csv", "--model", folder, "-o", tmp_path / "out.csv")
    spam, harmless = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert float(spam["biasly_spam"]) > 0.5 > float(harmless["biasly_spam"])


def test_serve_gives_them_natively_and_as_perspective_attributes(folder, running):
    request = {"comment": {"text": SPAM}, "requestedAttributes": {"SPAM": {}}, "languages": ["en"]}
    with running("--model", folder) as server:
        verdict = server.post("/v1/check", json={"text": SPAM}).json()
        answer = server.post("/v1alpha1/comments:analyze", json=request).json()
    assert verdict["labels"] == ["spam"]
    assert answer["attributeScores"]["SPAM"]["summaryScore"]["value"] == verdict["scores"]["spam"]
