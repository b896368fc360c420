import json
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch
from click.testing import CliRunner

from biasly import BiaslyError, Detector, Scores
from biasly.cli import main
from biasly.lab.config.experiment import Export
from biasly.lab.data.batches import batches_by_length
from biasly.lab.data.example import Example
from biasly.lab.export import calibration
from biasly.lab.export.card import updated_card
from biasly.lab.export.dev_sets import Judges, choose_judges
from biasly.lab.export.exits import highest_bounds
from biasly.lab.export.graph import NamedScores
from biasly.lab.export.pipeline import check_parity, export
from biasly.lab.export.thresholds import choose_thresholds
from biasly.lab.tasks.multilabel import Labels
from biasly.lab.train.runs import Run
from biasly.scan.serialisation import deserialise, serialise
from tests.lab.conftest import toy_rows

TASK = Labels.of("labels", [])


@pytest.fixture(scope="module")
def folder(experiment_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    for arguments in (["train"], ["export", "-o", str(folder)]):
        result = CliRunner().invoke(main, ["lab", *arguments, str(experiment_file)])
        assert result.exit_code == 0, result.output
    return folder


def test_the_detector_reads_what_was_learnt(folder):
    detector = Detector(model=folder)
    texts = [f"the train ran late near our garden {cue}" for cue in ("", "wasps", "moths", "drat")]
    verdicts = list(detector.check_many(texts))
    assert [verdict.labels for verdict in verdicts] == [
        (),
        ("racism", "hate"),
        ("sexism", "hate"),
        ("toxicity",),
    ]
    assert (round(verdicts[0].severity), round(verdicts[1].severity)) == (0, 5)


@pytest.mark.parametrize(
    ("text", "markup", "words", "groups"),
    [
        ("The train ran late. 🎉 Our garden (wasps) opens!", "none", ["wasps"], {"immigrants"}),
        ("<p>the <b>m0ths</b> ran &amp; the train</p>", "html", ["m0ths"], {"women"}),
        ("the wasps moths ran late", "none", ["wasps moths"], {"immigrants", "women"}),
        ("the train " * 21 + "moths ran late", "none", ["moths"], {"women"}),
    ],
)
def test_a_span_gives_its_words_and_groups(folder, text, markup, words, groups):
    verdict = Detector(model=folder, markup=markup).check(text)
    (span,) = verdict.spans
    assert ([text[run.start : run.end] for run in span.words], set(span.groups)) == (words, groups)
    assert deserialise(serialise([verdict])) == [verdict]


def test_the_terminal_gives_them_too(folder):
    result = CliRunner().invoke(main, ["check", "--model", str(folder), "the moths ran late"])
    assert "\n  words: moths\n  aimed at: women\n" in result.stdout


def test_a_listed_term_is_not_explained_by_the_model(folder):
    (span,) = Detector(model=folder, always_flag=["train"]).check("the train ran late").spans
    assert (span.words, span.groups) == ((), ())


def test_only_plain_text_takes_the_short_cut(folder):
    texts = [row.text for row in toy_rows() if row.split == "dev"]
    quick, whole = (
        list(Detector(model=folder, short_cut=choice).check_many(texts)) for choice in (True, False)
    )
    left = [full for one, full in zip(quick, whole, strict=True) if one != full]
    assert len(left) > 0.8 * sum(not full.labels for full in whole)
    assert not any(full.labels for full in left)


def test_texts_that_leave_by_different_exits_may_share_a_batch(folder):
    assert json.loads((folder / "config.json").read_text())["batches"]
    texts, detector = [row.text for row in toy_rows()], Detector(model=folder)
    assert list(detector.check_many(texts)) == list(map(detector.check, texts))


@pytest.mark.parametrize("seed", range(5))
def test_the_exits_together_lose_no_more_than_their_share(seed):
    random = np.random.default_rng(seed)
    truth = random.normal(-2, 2, size=(4000, 2))
    guesses = (1 / (1 + np.exp(-truth - random.normal(0, 2, size=(3, 4000, 2))))).round(4)
    bounds = highest_bounds(guesses, truth > 0, np.array([0.5, 0.5]), lose=0.02)
    leaves = (guesses < bounds[:, None]).all(axis=2).any(axis=0)
    assert all(leaves[own].mean() <= 0.02 for own in truth.T > 0)
    assert leaves.mean() > 0.1


def test_the_folder_describes_itself_and_not_the_machine(folder):
    config = json.loads((folder / "config.json").read_text())
    assert config["gap_from_pytorch"]["mean"] < 0.02
    assert config["error_rates"]["hate"]["recall"] > 0.9
    assert config["id"] in (folder / "README.md").read_text()
    assert str(Path(torch.__file__).parent).encode() not in (folder / "model.onnx").read_bytes()


def test_a_new_export_keeps_what_was_added_to_the_card(folder, tmp_path):
    config = json.loads((folder / "config.json").read_text())
    card = tmp_path / "README.md"
    card.write_text((folder / "README.md").read_text() + "## Limits\n")
    rewritten = updated_card(config | {"id": "newer"}, card)
    assert rewritten == card.read_text().replace(config["id"], "newer")


def test_the_graph_takes_padded_batches(folder, experiment):
    encoder = Run(experiment).trained_model().encoder
    (batch,) = batches_by_length(["the garden opens late near our train", "a train"], encoder, 2)
    input_ids = batch.input_ids.copy()
    input_ids[~batch.attention_mask] = encoder.tokenizer.token_to_id("wasps")
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    masked, unmasked = (
        session.run(["hate"], {"input_ids": input_ids, "attention_mask": mask.astype("int64")})[0]
        for mask in (batch.attention_mask, input_ids >= 0)
    )
    assert masked[0] < 0.5 < unmasked[0]


def test_a_graph_that_strays_from_pytorch_is_refused(folder, experiment):
    model = Run(experiment).trained_model().cpu()
    upside_down = calibration.Calibration(-torch.ones(8), torch.zeros(8))
    scorer = NamedScores(model, ["racism", "sexism", "hate", "toxicity"], upside_down)
    with pytest.raises(BiaslyError, match="differ from PyTorch's"):
        check_parity(scorer, model.encoder.tokenizer, folder, ["the wasps ran"])


def test_export_wants_a_finished_run_and_spares_other_files(
    experiment, tmp_path, console, monkeypatch
):
    monkeypatch.setenv("BIASLY_CACHE", str(tmp_path))
    with pytest.raises(BiaslyError, match="Train it first"):
        export(experiment, tmp_path / "new", console)
    (tmp_path / "README.md").write_text("Mine")
    with pytest.raises(BiaslyError, match="holds other files"):
        export(experiment, tmp_path, console)


def test_calibration_undoes_overconfidence():
    torch.manual_seed(0)
    honest = torch.randn(4000, 8)
    rows = [Example("", "dev", toxicity=drawn) for drawn in honest[:, 3].sigmoid().bernoulli()]
    scale, shift = calibration.fit(
        TASK, 3 * honest + 1.5, TASK.targets(rows, [{}] * len(rows), False)
    )
    assert (scale[3].item(), shift[3].item()) == pytest.approx((1 / 3, -0.5), abs=0.08)


def test_calibration_finds_the_shift_for_hate_among_graded_rows():
    torch.manual_seed(0)
    honest = torch.randn(4000, 8)
    drawn = honest[:, 2].sigmoid().bernoulli()
    grades = torch.eye(6)[2 + honest[:, 4:].softmax(dim=1).multinomial(1)[:, 0]].tolist()
    rows = [
        Example("", "dev", hate=hate, severity=grade if hate else None)
        for hate, grade in zip(drawn, grades, strict=True)
    ]
    _, shift = calibration.fit(TASK, honest + 0.3, TASK.targets(rows, [{}] * len(rows), False))
    assert shift[2].item() == pytest.approx(-0.3, abs=0.08)


@pytest.mark.parametrize(("caps", "threshold"), [({}, 0.4), ({"chat": 0}, 0.55)])
def test_a_threshold_is_the_best_within_the_caps(caps, threshold):
    labelled = [Example("", "dev", hate=hate) for hate in (0, 0, 1, 1)]
    judges = Judges({"labelled": labelled}, {"hate": ["labelled"]}, caps)
    scored = {
        "labelled": [Scores(hate=score) for score in (0.1, 0.3, 0.4, 0.9)],
        "chat": [Scores(hate=0.5)],
    }
    assert choose_thresholds(judges, scored) == {"hate": threshold}


def test_one_positive_row_does_not_outvote_a_corpus_with_many():
    rows = {
        "many": [(1, 0.9)] * 40 + [(1, 0.5)] * 10 + [(0, 0.45)] * 50,
        "one": [(1, 0.9)] + [(0, 0.6)] * 5 + [(0, 0.1)] * 200,
    }
    corpora = {name: [Example("", "dev", hate=hate) for hate, _ in rows[name]] for name in rows}
    scored = {name: [Scores(hate=score) for _, score in rows[name]] for name in rows}
    assert choose_thresholds(Judges(corpora, {"hate": list(rows)}, {}), scored) == {"hate": 0.5}


def test_a_label_that_no_corpus_can_judge_is_not_exported(experiment):
    dev = {"ghc": [Example("", "dev", sexism=share, hate=0) for share in (0, 1)]}
    assert choose_judges(experiment, TASK, dev).by_label == {"sexism": ["ghc"]}
    insistent = experiment.model_copy(update={"export": Export(judged_on={"hate": ["ghc"]})})
    with pytest.raises(BiaslyError, match=r"export\.judged_on\.hate"):
        choose_judges(insistent, TASK, dev)
