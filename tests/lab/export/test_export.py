import json
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
import onnx_ir
import onnxruntime
import pytest
import torch
from click.testing import CliRunner

from biasly import BiaslyError, Detector, Scores
from biasly.cli import main
from biasly.detect.folder import open_model
from biasly.detect.runtime import Runtime
from biasly.lab.config.experiment import ExportConfig
from biasly.lab.data.batches import batches_by_length
from biasly.lab.data.example import Example
from biasly.lab.data.splits import load_splits
from biasly.lab.export import calibration
from biasly.lab.export.card import updated_card
from biasly.lab.export.dev_sets import DevSets, choose_dev_sets
from biasly.lab.export.exits import fit_bounds
from biasly.lab.export.graph import ExportedModel
from biasly.lab.export.pipeline import check_parity, export
from biasly.lab.export.thresholds import choose_thresholds, error_rates
from biasly.lab.tasks.multilabel import Multilabel
from biasly.lab.train.runs import Run
from biasly.scan.serialisation import deserialise, serialise
from tests.lab.conftest import PARENTS, WORDS, toy_rows

TASK = Multilabel.from_rows("labels", [], PARENTS)


@pytest.fixture(scope="module")
def folder(experiment_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    for arguments in (["train"], ["export", "-o", str(folder)]):
        result = CliRunner().invoke(main, ["lab", *arguments, str(experiment_file)])
        assert result.exit_code == 0, result.output
    return folder


@pytest.fixture(scope="module")
def model(folder, experiment):
    return Run(experiment).trained_model().cpu()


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


def test_a_harmless_neighbour_is_not_a_span(folder):
    random, detector, right = Random(0), Detector(model=folder), 0
    for position in [0, 1, 2] * 15:
        sentences = [" ".join(random.choices(WORDS, k=7)) for _ in range(3)]
        sentences[position] += " wasps"
        text = "\n".join(sentences)
        found = [text[span.start : span.end] for span in detector.check(text).spans]
        right += found == [sentences[position]]
    assert right >= 40  # of 45: so small a model errs now and then


def test_the_graph_scores_each_sentence_as_pytorch_does_alone_or_in_a_batch(folder, model):
    random, config = Random(0), json.loads((folder / "config.json").read_text())
    scale, shift = (torch.tensor(config["calibration"][part]) for part in ("scale", "shift"))
    cues = ["today", "today", "wasps", "moths", "drat"]
    texts = [
        "\n".join(" ".join([*random.choices(WORDS, k=5), random.choice(cues)]) for _ in range(3))
        for _ in range(20)
    ]
    input_ids = torch.tensor(model.encoder.encode(texts))
    logits = model.token_outputs(input_ids, torch.ones_like(input_ids)).logits
    exact = model.task.scores(logits[model.sentence_ends(input_ids)] * scale + shift)

    runtime, windows = Runtime(open_model(folder), 1), list(map(tuple, input_ids[:, 1:].tolist()))
    together, alone = (
        [one.scores for batch in batches for own in runtime.score(batch, False) for one in own]
        for batches in ([windows], [[window] for window in windows])
    )
    assert together == alone
    assert len(alone) == 3 * len(texts)
    gaps = np.abs(
        [[one[label] for one in alone] - exact[label].numpy(force=True) for label in PARENTS]
    )
    assert gaps.mean() < 0.01
    assert gaps.max() < 0.1  # int8 moves a score near a half the most


@pytest.fixture(scope="module")
def takes_an_exit(folder, model):
    runtime = Runtime(open_model(folder), 1)

    def takes_an_exit(text):
        ((scored,),) = runtime.score([tuple(model.encoder.encode([text])[0][1:])])
        return not scored.tokens.any()  # an exit gives no explanation

    return takes_an_exit


def test_only_plain_text_takes_the_short_cut(folder, takes_an_exit):
    texts = [row.text for row in toy_rows() if row.split == "dev"]
    whole = list(Detector(model=folder, short_cut=False).check_many(texts))
    left = [full for text, full in zip(texts, whole, strict=True) if takes_an_exit(text)]
    assert len(left) > 0.8 * sum(not full.labels for full in whole)
    assert not any(full.labels for full in left)


def test_text_unlike_that_which_set_the_bounds_takes_no_exit(folder, model):
    texts = ["the train ran late today", "the train ran late today q", "the train qzx today"]
    (batch,) = batches_by_length(texts, model.encoder, 3)
    inputs = {
        "input_ids": batch.input_ids,
        "attention_mask": batch.attention_mask.astype("int64"),
        "plain_below": np.full((2, 2), 2, np.float32),  # so that no estimate is too high
    }
    (words,) = onnxruntime.InferenceSession(folder / "model.onnx").run(["words"], inputs)
    assert words.any(axis=1)[batch.rows.argsort()].tolist() == [False, False, True]


def test_texts_that_leave_by_different_exits_may_share_a_batch(folder):
    assert json.loads((folder / "config.json").read_text())["batches"]
    texts, detector = [row.text for row in toy_rows()], Detector(model=folder)
    assert list(detector.check_many(texts)) == list(map(detector.check, texts))


@pytest.mark.parametrize("seed", range(5))
def test_the_exits_together_lose_no_more_than_their_share(seed):
    random = np.random.default_rng(seed)
    truth = random.normal(-2, 2, size=(4000, 2))
    guesses = (1 / (1 + np.exp(-truth - random.normal(0, 2, size=(3, 4000, 2))))).round(4)
    bounds = fit_bounds(guesses, truth > 0, np.array([0.5, 0.5]), max_loss=0.02)
    leaves = (guesses < bounds[:, None]).all(axis=2).any(axis=0)
    assert all(leaves[own].mean() <= 0.02 for own in truth.T > 0)
    assert leaves.mean() > 0.1


def test_the_folder_gives_the_errors_of_its_own_verdicts_on_held_out_rows(folder, experiment):
    rates = json.loads((folder / "config.json").read_text())["error_rates"]
    rows = load_splits(experiment).test["ghc"]
    verdicts = list(Detector(model=folder).check_many(row.text for row in rows))
    assert list(rates) == list(PARENTS)
    for label, given in rates.items():
        pairs = zip(rows, verdicts, strict=True)
        caught = [label in verdict.labels for row, verdict in pairs if row.has(label)]
        assert (given["rows"], given["recall"]) == (len(rows), round(np.mean(caught), 4))


def test_error_rates_count_each_kind_of_error():
    rows = [Example("", "test", {"hate": hate}) for hate in (1, 1, 1, 1, 0, 0)]
    scores = [Scores(hate=score) for score in (0.9, 0.7, 0.6, 0.2, 0.8, 0.1, 0.9)]
    dev, test = DevSets({}, {"hate": ["a"]}), {"a": [*rows, Example("unlabelled", "test")]}
    rates = error_rates(dev, test, {"a": scores}, {"hate": 0.7})["hate"]
    measured = [rates[name] for name in ("precision", "recall", "false_alarm_rate", "rows")]
    assert measured == [0.6667, 0.5, 0.5, 6]


def test_the_folder_holds_the_models_constants_and_no_path_of_this_machine(folder):
    config = json.loads((folder / "config.json").read_text())
    assert config["gap_from_pytorch"]["largest"] > 0  # int8 was measured against something else
    assert (config["explaining"]["word_threshold"], "rereading" in config) == (0.35, False)
    assert config["exit_thresholds"] == config["thresholds"]
    assert {depth: len(bounds) for depth, bounds in config["exits"].items()} == {"0": 2, "1": 2}
    assert config["id"] in (folder / "README.md").read_text()
    assert str(Path(torch.__file__).parent).encode() not in (folder / "model.onnx").read_bytes()


def test_the_graph_is_fused_and_has_seven_bit_weights_and_fixed_scales(folder):
    graph = onnx_ir.load(folder / "model.onnx").graph
    operators = Counter(node.op_type for node in graph.all_nodes())
    assert (operators["MultiHeadAttention"], operators["If"], operators["Gemm"]) == (2, 2, 0)
    products = [node for node in graph.all_nodes() if node.op_type == "MatMulIntegerToFloat"]
    assert {np.abs(node.inputs[1].const_value.numpy()).max() for node in products} == {64}
    assert all(node.inputs[2].is_initializer() for node in products)


def test_weights_are_near_enough_to_their_products_to_be_packed_ahead(folder):
    nodes = list(onnx_ir.load(folder / "model.onnx").graph.all_nodes())
    around = {
        node.attributes["then_branch"].value: node.graph for node in nodes if node.op_type == "If"
    }
    for node in nodes:
        if node.op_type == "MatMulIntegerToFloat":
            assert node.inputs[1].graph in (node.graph, around.get(node.graph))


def test_a_new_export_keeps_what_was_added_to_the_card(folder, tmp_path):
    config = json.loads((folder / "config.json").read_text())
    card = tmp_path / "README.md"
    card.write_text((folder / "README.md").read_text() + "## Limits\n")
    rewritten = updated_card(config | {"id": "newer"}, card)
    assert rewritten == card.read_text().replace(config["id"], "newer")


def test_the_graph_takes_padded_batches(folder, model):
    encoder = model.encoder
    (batch,) = batches_by_length(["the garden opens late near our train", "a train"], encoder, 2)
    input_ids = batch.input_ids.copy()
    input_ids[~batch.attention_mask] = encoder.tokenizer.token_to_id("wasps")
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    masked, unmasked = (
        session.run(["hate"], {"input_ids": input_ids, "attention_mask": mask.astype("int64")})[0]
        for mask in (batch.attention_mask, input_ids >= 0)
    )
    end = batch.attention_mask[0].sum() - 1
    assert masked[0, end] == pytest.approx(
        Detector(model=folder).check("a train").scores.hate, abs=0.02
    )
    assert masked[0, end] < 0.5 < unmasked[0, -1]


def test_a_graph_that_strays_from_pytorch_is_refused(folder, model):
    ones = torch.ones(model.task.outputs)
    upside_down = calibration.Calibration(-ones, 0 * ones)
    scorer = ExportedModel(model, ["racism", "sexism", "hate", "toxicity"], upside_down)
    with pytest.raises(BiaslyError, match="differ from PyTorch's"):
        check_parity(scorer, model.encoder.tokenizer, folder, ["the wasps ran"], 0.02)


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
    rows = [
        Example("", "dev", {"toxicity": samples}) for samples in honest[:, 3].sigmoid().bernoulli()
    ]
    scale, shift = calibration.fit(
        TASK, 3 * honest + 1.5, TASK.targets(rows, [{}] * len(rows), False)
    )
    assert (scale[3].item(), shift[3].item()) == pytest.approx((1 / 3, -0.5), abs=0.08)


def test_calibration_finds_the_shift_for_hate_among_graded_rows():
    torch.manual_seed(0)
    honest = torch.randn(4000, 8)
    samples = honest[:, 2].sigmoid().bernoulli()
    grades = torch.eye(6)[2 + honest[:, 4:].softmax(dim=1).multinomial(1)[:, 0]].tolist()
    rows = [
        Example("", "dev", {"hate": hate}, severity=grade if hate else None)
        for hate, grade in zip(samples, grades, strict=True)
    ]
    _, shift = calibration.fit(TASK, honest + 0.3, TASK.targets(rows, [{}] * len(rows), False))
    assert shift[2].item() == pytest.approx(-0.3, abs=0.08)


@pytest.mark.parametrize(("caps", "threshold"), [({}, 0.4), ({"chat": 0}, 0.55)])
def test_a_threshold_is_the_best_within_the_caps(caps, threshold):
    labelled = [Example("", "dev", {"hate": hate}) for hate in (0, 0, 1, 1)]
    dev = DevSets({"labelled": labelled}, {"hate": ["labelled"]})
    scored = {
        "labelled": [Scores(hate=score) for score in (0.1, 0.3, 0.4, 0.9)],
        "chat": [Scores(hate=0.5)],
    }
    assert choose_thresholds(dev, scored, PARENTS, ExportConfig(max_flagged=caps)) == {
        "hate": threshold
    }


def test_one_positive_row_does_not_outvote_a_corpus_with_many():
    rows = {
        "many": [(1, 0.9)] * 40 + [(1, 0.5)] * 10 + [(0, 0.45)] * 50,
        "one": [(1, 0.9)] + [(0, 0.6)] * 5 + [(0, 0.1)] * 200,
    }
    corpora = {
        name: [Example("", "dev", {"hate": hate}) for hate, _ in rows[name]] for name in rows
    }
    scored = {name: [Scores(hate=score) for _, score in rows[name]] for name in rows}
    dev = DevSets(corpora, {"hate": list(rows)})
    assert choose_thresholds(dev, scored, PARENTS, ExportConfig()) == {"hate": 0.5}


@pytest.mark.parametrize(("wanted", "threshold"), [(0, 0.4), (0.8, 0.4), (0.85, 0.65), (1, 0.65)])
def test_a_threshold_reaches_min_precision_or_comes_as_near_as_any(wanted, threshold):
    # Precision is 20/24 up to 0.4, 9/13 up to 0.6 and 9/10 above that.
    pairs = [(1, 0.95)] * 9 + [(0, 0.95)] + [(0, 0.6)] * 3 + [(1, 0.4)] * 11 + [(0, 0.05)] * 20
    dev = DevSets({"a": [Example("", "dev", {"hate": hate}) for hate, _ in pairs]}, {"hate": ["a"]})
    scored = {"a": [Scores(hate=score) for _, score in pairs]}
    config = ExportConfig(min_precision={"hate": wanted})
    assert choose_thresholds(dev, scored, PARENTS, config) == {"hate": threshold}


def test_a_label_that_no_corpus_can_judge_is_not_exported(experiment):
    dev = {"ghc": [Example("", "dev", {"sexism": share, "hate": 0}) for share in (0, 1)]}
    assert choose_dev_sets(experiment, TASK, dev).by_label == {"sexism": ["ghc"]}
    insistent = experiment.model_copy(update={"export": ExportConfig(judged_on={"hate": ["ghc"]})})
    with pytest.raises(BiaslyError, match=r"export\.judged_on\.hate"):
        choose_dev_sets(insistent, TASK, dev)


@pytest.mark.parametrize(("parent", "threshold"), [("toxicity", 0.3), ("hate", 0.5)])
def test_a_rare_childs_threshold_is_below_its_parents_unless_that_flags(parent, threshold):
    cases = [(1, 1, 0.9, 0.32), (1, 0, 0.9, 0.2), (0, 0, 0.3, 0.1)] * 10
    rows = [Example("", "dev", {parent: has, "child": child}) for has, child, *_ in cases]
    scored = {"a": [{parent: score, "child": child} for *_, score, child in cases]}
    dev = DevSets({"a": rows}, {parent: ["a"], "child": ["a"]})
    found = choose_thresholds(dev, scored, {parent: None, "child": parent}, ExportConfig())
    assert found == {parent: 0.5, "child": threshold}
