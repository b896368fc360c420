import csv
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import numpy as np
import pytest
from click.testing import CliRunner

from biasly import Detector
from biasly.adapt import rows as rows_module
from biasly.adapt.cutoff import best_cutoff
from biasly.adapt.learning import learn
from biasly.adapt.rows import LabelledTexts, RowScorer, prepare_rows
from biasly.cli import main
from biasly.measures.metrics import ConfusionMatrix
from biasly.review.store import decisions, intake
from biasly.review.store.database import ReviewStore
from biasly.review.store.records import Comment, Status
from biasly.scan.scorer import Scorer
from tests.detect.write_toy_model import TOY_MODEL, WORDS
from tests.serving import STORED_MODEL

pytestmark = pytest.mark.usefixtures("_in_scratch_folder")

TOY = ("--model", TOY_MODEL, "--threads", 1)


def comments(count, cues, seed=0):
    """Each has a cue, and some have a plain sentence before it."""
    random = Random(seed)
    for number in range(count):
        words = [*random.choices(WORDS, k=4), cues[number % len(cues)]]
        random.shuffle(words)
        opening = " ".join(random.choices(WORDS, k=4)) + ".\n" if random.random() < 0.3 else ""
        yield opening + " ".join(words)


def site(count=200, seed=0):
    """To the toy model, wasps and moths are hate. To this site, wasps and honey are."""
    texts = comments(count, ["wasps", "moths", "honey", "today", "again", "late"], seed)
    return [(text, "wasps" in text or "honey" in text) for text in texts]


def write(path, pairs, header=("text", "hate"), **dialect):
    with Path(path).open("w", newline="") as file:
        csv.writer(file, **dialect).writerows([header, *pairs])
    return path


def adapt(*arguments):
    result = CliRunner().invoke(main, ["adapt", *map(str, arguments), "--json"])
    assert result.exit_code == 0, (result.output, result.exception)
    return json.loads(result.stdout)


def config(folder):
    return json.loads(Path(folder, "config.json").read_text())


@pytest.fixture(scope="module", autouse=True)
def _with_less_work(tmp_path_factory):
    general = tmp_path_factory.mktemp("general") / "general.txt"
    general.write_bytes(b"\n".join(rows_module._GENERAL.read_bytes().splitlines()[::15]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rows_module, "_GENERAL", general)
        patch.setattr("biasly.adapt.learning._RESAMPLES", 200)
        yield


@pytest.fixture(scope="module")
def toy():
    return Detector(model=TOY_MODEL, threads=1)


@pytest.fixture(scope="module")
def refitted(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("adapted")
    return adapt(write(scratch / "site.csv", site()), "-o", scratch / "new" / "model", *TOY)


def test_a_sites_own_meaning_is_learnt(refitted):
    assert (refitted["method"], refitted["real_gain"]) == ("refit", True)
    before, alone, after = (refitted[one] for one in ("before", "threshold_alone", "after"))
    assert max(before["macro_f1"], alone["macro_f1"]) < 0.8 < after["macro_f1_interval"][0]
    assert refitted["gain"]["auroc"] == pytest.approx(after["auroc"] - before["auroc"], abs=2e-4)
    texts, truths = zip(*site(seed=1), strict=True)
    verdicts = Detector(model=refitted["folder"]).check_many(texts)
    assert ConfusionMatrix.of(truths, [one.flagged for one in verdicts]).macro_f1 > 0.9


def test_the_folder_keeps_all_else_and_holds_no_text(refitted):
    folder, texts = Path(refitted["folder"]), [text for text, _ in site(60, seed=2)]
    old, new = Detector(model=TOY_MODEL, short_cut=False), Detector(model=folder)
    verdicts = list(new.check_many(texts))
    assert verdicts == list(map(new.check, texts))
    others = set(old.thresholds) - {"hate", "racism", "sexism"}
    for was, now in zip(old.check_many(texts), verdicts, strict=True):
        assert all(was.scores[label] == now.scores[label] for label in others)
        assert max(now.scores.racism, now.scores.sexism) <= now.scores.hate
    assert new.model == refitted["model"] != old.model == refitted["adapted_from"]
    kept = ("heads", "labels", "languages", "thresholds", "explaining")
    assert [config(folder)[key] for key in kept] == [config(TOY_MODEL)[key] for key in kept]
    assert not np.any(list(config(folder)["exits"].values()))  # the extension reads these
    assert config(folder)["error_rates"].keys() == others
    assert not any(
        b"honey" in (folder / name).read_bytes() for name in ("README.md", "config.json")
    )


@pytest.mark.parametrize("label", ["hate", "sexism"])
def test_the_figures_rest_on_the_scores_that_the_folder_gives(label):
    texts = [*comments(90, ["moths", "moths drat", "wasps", "today"]), "the moths ran " * 40]
    pairs = [(text, "moths" in text and "drat" not in text) for text in texts]
    result = adapt(write("a.csv", pairs, ("text", label)), "-o", "model", *TOY)
    scorer, quietly = Scorer(model=TOY_MODEL, threads=1), lambda results, _: results
    outcome = learn(prepare_rows(LabelledTexts(label, pairs), scorer, quietly))
    expected = outcome.adjustment.predict(RowScorer(scorer, label, quietly).score(texts))
    verdicts = list(Detector(model="model").check_many(texts))
    assert result["method"] == outcome.chosen == "refit"
    assert [one.scores[label] for one in verdicts] == pytest.approx(expected.scores, abs=1e-3)
    assert [label in one.labels for one in verdicts] == expected.has_label.tolist()


def test_order_repeats_and_the_way_a_file_is_saved_change_nothing(refitted):
    pairs = [(text, "Removed" if truth else "kept") for text, truth in site()]
    others = [("", "kept"), ("the wasps are not judged yet", "")]
    write("a.csv", [*pairs[::-1], *pairs[:50], *others], ("Body", "Action"), delimiter=";")
    result = adapt("a.csv", "-o", "model", "--label-column=action", "--positive=removed", *TOY)
    assert (result["model"], result["after"]) == (refitted["model"], refitted["after"])
    assert result["notes"][0] == "Rows with no label, left out: 1."
    assert "repeat" in result["notes"][1]


@pytest.mark.parametrize("seed", range(2))
def test_labels_that_mean_nothing_give_no_real_gain(seed, biasly):
    random = Random(seed)
    texts = comments(150, ["wasps", *WORDS], seed)
    write("a.csv", [(text, random.random() < 0.5) for text in texts])
    assert "No real gain" in biasly("adapt", "a.csv", "-o", "model", *TOY).stdout


def test_a_model_that_agrees_already_is_left_as_it_is():
    pairs = [(text, "wasps" in text) for text in comments(60, ["wasps", "today"])]
    result = adapt(write("a.csv", pairs), "-o", "model", *TOY, "--threshold=toxicity=0.8")
    assert (result["method"], result["real_gain"]) == ("none", False)
    assert Path("model/model.onnx").read_bytes() == (TOY_MODEL / "model.onnx").read_bytes()
    assert Detector(model="model").thresholds["insult"] == 0.8


@pytest.mark.parametrize("source", ["queue.db", "queue.csv"])
def test_a_queue_teaches_only_what_to_let_through(source, toy):
    held = [(text, "wasps" in text) for text in comments(70, ["wasps", "moths"])]
    reported = [(text, True) for text in comments(12, ["honey"])]
    threats = [(text, True) for text in comments(4, ["sting"])]
    write("queue.csv", held + reported + threats)
    with closing(ReviewStore("queue.db", create=True)) as store:
        for number, (text, removed) in enumerate(held + reported + threats):
            if source == "queue.db":
                intake.report(store, Comment(str(number), text), toy.check(text), None, None)
                status = Status.REMOVED if removed else Status.APPROVED
                decisions.decide(store, str(number), status, "moderator")
    result = adapt(source, "-o", "model", *TOY)
    assert (result["only_flagged"], result["rows"], result["real_gain"]) == (True, 70, True)
    assert "macro_f1" not in result["after"]
    assert result["before"]["precision_interval"] == pytest.approx([0.38, 0.62], abs=0.04)
    assert config("model")["exits"] == config(TOY_MODEL)["exits"]
    texts = [text for text, _ in site(120, seed=3)]
    verdicts = list(Detector(model="model").check_many(texts))
    for was, now in zip(toy.check_many(texts), verdicts, strict=True):
        assert now.scores.hate <= was.scores.hate
    flags = [one.flagged for one in verdicts]
    assert ConfusionMatrix.of(["wasps" in text for text in texts], flags).f1 > 0.9


def test_releasing_flagged_texts_at_random_is_no_gain():
    random = Random(0)
    pairs = [(text, random.random() < 0.5) for text in comments(150, ["wasps", "moths"])]
    result = adapt(write("a.csv", pairs), "-o", "model", *TOY)
    assert (result["only_flagged"], result["real_gain"]) == (True, False)


def test_a_corpus_gives_its_merged_labels(biasly):
    header = ("content", "answerForQ1.Worker1", "answerForQ2.Worker1")
    texts = dict.fromkeys(text.replace(".\n", " ") for text in comments(60, ["wasps", "today"]))
    write("a.csv", [(text, 5 * ("wasps" in text), 10) for text in texts], header)
    assert biasly("corpus", "import", "a.csv", "--db", "corpus.db").exit_code == 0
    result = adapt("corpus.db", "-o", "model", "--label", "racism", *TOY)
    assert (result["rows"], result["positives"], result["before"]["f1"]) == (60, 30, 1)


def test_a_model_that_takes_no_correction_gets_a_threshold():
    old, texts = Detector(model=STORED_MODEL), list(comments(100, ["wasps", "moths", "today"]))
    scores = [verdict.scores.hate for verdict in old.check_many(texts)]
    pairs = zip(texts, (score >= 0.02 for score in scores), strict=True)
    result = adapt(
        write("a.csv", pairs), "-o", "model", "--model", STORED_MODEL, "--threshold=hate=1"
    )
    assert (result["method"], result["refitted"], result["real_gain"]) == ("threshold", None, True)
    new = Detector(model="model")
    assert new.thresholds["hate"] == result["after"]["threshold"] < 1
    assert [one.flagged for one in new.check_many(texts)] == [score >= 0.02 for score in scores]


def test_a_second_label_is_added_to_the_first_and_the_same_one_is_refused(refitted, biasly):
    texts = list(comments(90, ["drat", "blast", "today"]))
    write("a.csv", [(text, "drat" in text or "blast" in text) for text in texts], ("text", "toxic"))
    assert adapt("a.csv", "-o", "model", "--model", refitted["folder"])["method"] == "refit"
    verdict = Detector(model="model").check("the honey ran late. our blast opens early")
    assert {"hate", "toxicity"} <= set(verdict.labels)
    again = biasly("adapt", "a.csv", "-o", "other", "--model", "model")
    assert (again.exit_code, "already adapted for toxicity" in again.stderr) == (2, True)
    adapt("a.csv", "-o", "model", *TOY)  # an adapted folder may be replaced
    assert list(config("model")["adapted"]) == ["toxicity"]


def test_a_large_table_is_sampled_and_listed_terms_are_left_out(monkeypatch):
    monkeypatch.setattr(rows_module, "MAX_ROWS", 100)
    scorer = Scorer(model=TOY_MODEL, threads=1, always_flag=["honey"])
    rows = prepare_rows(LabelledTexts("hate", site()), scorer, lambda results, _: results)
    assert "A random 100 of the 200" in rows.notes[0]
    assert f"Left out {100 - len(rows.truths)} texts that your terms flag" in rows.notes[1]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("few.csv -o model", "There are 7 texts with hate and 13 without"),
        ("a.csv -o mine", "mine holds other files"),
        ("a.csv -o copy", "copy holds other files"),
        ("a.csv -o model --label spam", "does not score spam"),
        ("other.db -o model", "neither a review queue nor a corpus"),
        ("other.db -o model --positive yes", "A database has no columns"),
        ("missing.csv -o model", "missing.csv"),
    ],
)
def test_what_cannot_be_adapted_is_explained_and_nothing_is_lost(arguments, complaint, biasly):
    Path("mine").mkdir()
    shutil.copytree(TOY_MODEL, "copy")
    for path, count in (("a.csv", 60), ("few.csv", 20), ("mine/labels.csv", 1)):
        write(path, site(count))
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE posts (text)")
    result = biasly("adapt", *arguments.split(), *TOY)
    assert (result.exit_code, complaint in result.stderr) == (2, True), result.stderr
    assert (Path("mine/labels.csv").exists(), Path("model").exists()) == (True, False)


@pytest.mark.parametrize("seed", range(5))
def test_no_cutoff_beats_the_chosen_one(seed):
    random, cutoffs = np.random.default_rng(seed), np.arange(1, 20) / 20
    scores = random.integers(0, 21, 80) / 20
    truths = random.random(80) < scores
    chosen = best_cutoff(scores, 1.0 * truths, cutoffs, 0.5, "macro_f1")
    values = {at: ConfusionMatrix.of(truths, scores >= at).macro_f1 for at in cutoffs}
    assert values[chosen] == max(values.values())
