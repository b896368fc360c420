from collections import Counter
from random import Random

import numpy as np
import pytest
import torch

from biasly import Detector
from biasly.lab.augment.eda import apply_eda
from biasly.lab.config.experiment import StartConfig
from biasly.lab.data.batches import batches_by_length
from biasly.lab.data.near_duplicates import keep_mask
from biasly.lab.evaluate.metrics import all_rows
from biasly.lab.export.pipeline import export
from biasly.lab.tasks.losses import binary_cross_entropy, weighted_cross_entropy
from biasly.lab.tasks.mlm import mask_tokens
from biasly.lab.train.loop import Trainer, train
from biasly.lab.train.objective import losses
from biasly.lab.train.runs import Run
from tests.lab.architectures import BERT, CNN, LETTERS, MLP, SVM, TIM, TRANSFORMER

VOTES = {"corpora__toy__file": "votes.csv"}


@pytest.fixture
def trainer(toy):
    return lambda model=CNN, **changes: Trainer(Run(toy(model, **changes)))


def moved(trainer):
    """The names of the weights that a chunk of training changes."""
    before = {name: weight.clone() for name, weight in trainer.model.named_parameters()}
    trainer.train_chunk(trainer.chunks[0])
    return [name for name, now in trainer.model.named_parameters() if not now.equal(before[name])]


def layers_moved(trainer):
    return {name.split(".")[4] for name in moved(trainer) if "encoder.stack" in name}


def epoch(trainer):
    return [trainer.chunks[number] for number in range(trainer.chunks.per_epoch)]


def test_feature_extraction_moves_only_the_head(trainer):
    assert moved(trainer(TIM, training__tuned_layers=0)) == [
        "stack.0.head.1.weight",
        "stack.0.head.1.bias",
    ]


def test_partial_fine_tuning_moves_the_last_layers_or_random_ones(trainer):
    deep = TRANSFORMER | {"layers": 4}
    assert layers_moved(trainer(deep, training__tuned_layers=2)) == {"2", "3"}
    samples = [
        layers_moved(
            trainer(deep, training__tuned_layers=2, training__tuned="random", training__seed=n)
        )
        for n in range(3)
    ]
    assert {len(layers) for layers in samples} == {2}
    assert len(set.union(*samples)) > 2


@pytest.mark.parametrize("trained", [False, True])
def test_vectors_are_frozen_unless_asked(trained, trainer):
    names = moved(trainer(CNN | {"train_vectors": trained}))
    assert any("embedding" in name for name in names) == trained
    assert any("convolutions" in name for name in names)


@pytest.mark.parametrize("dropout", [0, 0.5])
def test_dropout_varies_a_training_pass(dropout, trainer):
    model = trainer(CNN | {"dropout": dropout}).model.cpu().train()
    ids = torch.tensor([[2, 3, 4]])
    assert model(ids, ids > 0).equal(model(ids, ids > 0)) == (dropout == 0)


def test_a_bottleneck_leaves_one_dimension(trainer):
    ids = torch.randint(2, 15, (30, 6))
    for bottleneck, rank in ((False, 3), (True, 1)):
        logits = trainer(CNN | {"bottleneck": bottleneck}).model.cpu().eval()(ids, ids > 0)
        assert torch.linalg.matrix_rank(logits - logits.mean(0), atol=1e-4) == rank


@pytest.mark.parametrize(("sampling", "end"), [("up", max), ("down", min)])
def test_sampling_evens_the_classes_in_training_alone(sampling, end, trainer):
    plain, even = trainer(), trainer(training__sampling=sampling)
    before, after = (sum(c.targets.classes.sum(0) for c in epoch(one)) for one in (plain, even))
    assert after.tolist() == [end(before)] * 3
    assert even.splits == plain.splits


def test_class_weights_give_each_class_a_like_total(trainer):
    chunks = epoch(trainer(training__class_weights=True))
    totals = sum(chunk.weights @ chunk.targets.classes for chunk in chunks)
    assert totals.tolist() == pytest.approx([sum(len(c.weights) for c in chunks) / 3] * 3, 1e-4)


def test_focal_loss_discounts_what_is_already_right():
    q, p, one = torch.tensor([[0.9, 0.1]]), torch.tensor([[1.0, 0]]), torch.ones(1)
    expected = pytest.approx(-(0.1**2) * np.log(0.9), rel=1e-3)
    assert weighted_cross_entropy(q.log(), p, one, focal=2).item() == expected
    assert binary_cross_entropy(q[:, :1].logit(), p[:, :1], one, focal=2).item() == expected


def test_noise_changes_about_its_share_of_tokens_and_labels(trainer):
    clean = trainer().chunks[0]
    noisy = trainer(variants__token_noise=0.2, variants__label_noise=0.3).chunks[0]
    changed = [
        (before.input_ids != after.input_ids)[before.attention_mask]
        for before, after in zip(clean.batches, noisy.batches, strict=True)
    ]
    assert 0.14 < np.concatenate(changed).mean() < 0.22
    assert 0.08 < (clean.targets.classes != noisy.targets.classes).any(1).float().mean() < 0.26


def test_eda_deletes_swaps_replaces_and_inserts(tmp_path):
    (tmp_path / "v").write_text("quick 1 0\nfast 1 0.1\nrapid 1 0.2\nswift 1 0.3\nslow -1 0")
    texts = {
        apply_eda("a quick run", 0.1, str(tmp_path / "v"), Random(seed)) for seed in range(200)
    }
    assert {"a run", "quick a run", "a fast run", "a rapid quick run"} <= texts
    assert not any("slow" in text for text in texts)


def test_near_duplicates_are_dropped_by_bleu(trainer, toy_files, tmp_path):
    text = "the long meeting in our garden ran very late again on friday night as usual"
    texts = [text, text.replace("usual", "ever"), text.replace("very late", "short"), text.upper()]
    assert keep_mask(texts, 0.8) == [True, False, True, False]
    copies = "".join(f"\n{text} {word},none" for word in "abcdefgh")
    (tmp_path / "a.csv").write_text((toy_files / "kinds.csv").read_text() + copies)
    kept = [
        sum(row.text.startswith(text) for row in all_rows(one.splits.train))
        for limit in ({}, {"training__drop_near_duplicates": 0.8})
        for one in [trainer(corpora__toy__file=str(tmp_path / "a.csv"), **limit)]
    ]
    assert kept[0] > kept[1] == 1


def test_raw_text_skips_the_cleaning(trainer):
    raw, clean = (trainer(SVM | {"cleaning": how}).model.encoder for how in ("none", "erased"))
    assert {"#beesclub", "<hashtag>"} & set(raw.tokenizer.get_vocab()) == {"#beesclub"}
    assert {"#beesclub", "<hashtag>"} & set(clean.tokenizer.get_vocab()) == {"<hashtag>"}


def test_trigrams_give_a_misspelt_word_a_vector_near_the_right_one(trainer):
    encoder = trainer(MLP | {"spelling": "trigrams"}).model.encoder.cpu()
    (batch,) = batches_by_length(["wassps", "wasps", "garden"], encoder, 3)
    wrong, right, other = encoder(*map(torch.from_numpy, batch[1:]))
    assert torch.cosine_similarity(wrong, right, 0) > 0.9 > torch.cosine_similarity(wrong, other, 0)


def test_masking_follows_berts_shares():
    ids = torch.full((400, 250), 7)
    hidden, chosen = mask_tokens(
        ids, torch.arange(250) >= 50, 3, 10_000, torch.Generator().manual_seed(0)
    )
    assert not chosen[:, :50].any()
    assert hidden[~chosen].eq(7).all()
    shares = [chosen[:, 50:], hidden[chosen] == 3, hidden[chosen] == 7]
    assert [one.float().mean() for one in shares] == pytest.approx([0.15, 0.8, 0.1], abs=0.01)


@pytest.mark.parametrize(("mlm", "steps"), [("none", 1), ("alternating", 2), ("joint", 1)])
def test_masked_words_are_learnt_beside_the_labels(mlm, steps, trainer):
    one = trainer(TRANSFORMER, training__mlm=mlm)
    chunk = one.chunks[0]
    targets = chunk.targets.select(torch.from_numpy(chunk.batches[0].rows))
    assert len(list(losses(one.model, chunk.batches[0], targets, one.experiment))) == steps
    names = " ".join(moved(one))
    assert (".head." in names, "token_bias" in names) == (True, mlm != "none")


@pytest.mark.parametrize("model", [TIM, BERT], ids=["tim", "bert"])
def test_pre_training_lowers_perplexity_and_is_carried_on(model, toy, console):
    before = toy(model, task="mlm")
    metrics = train(before, console).metrics()
    assert metrics["perplexity"] < 25 < Run(before).tokenizer().get_vocab_size()
    after = toy(model).model_copy(update={"start": StartConfig(experiment=before)})
    learnt = Run(before).trained_model().encoder.state_dict()
    started = Trainer(Run(after)).model.encoder.state_dict()
    torch.testing.assert_close(started, {name: learnt[name] for name in started}, rtol=0, atol=0)


def test_tweet2vec_learns_hashtags_unseen_and_lends_its_speller(toy, console):
    before = toy({"encoder": "tweet2vec"} | LETTERS, task="hashtags", training__epochs=40)
    assert train(before, console).metrics()["accuracy"] > 0.9
    assert not any("#" in row.text for row in all_rows(Trainer(Run(before)).splits.train))
    after = toy(MLP | LETTERS | {"spelling": "tweet2vec"})
    trainer = Trainer(Run(after.model_copy(update={"start": StartConfig(experiment=before)})))
    assert moved(trainer)
    character_encoder = Run(before).trained_model().encoder.character_encoder
    torch.testing.assert_close(
        trainer.model.encoder.character_encoder.state_dict(), character_encoder.state_dict()
    )


@pytest.mark.parametrize(
    ("task", "classes", "severity"),
    [
        ("binary", {"none": 4, "racism": 1}, None),
        ("four merged", {"0-1": 3, "2": 1, "4-5": 1}, 4),
        ("six", {"0": 3, "2": 1, "5": 1}, 5),
    ],
)
def test_the_papers_tasks_on_a_biascorp_table(task, classes, severity, toy, console, tmp_path):
    experiment = toy(CNN, task=task, **VOTES)
    run = train(experiment, console)
    rows = all_rows(Trainer(run).splits.test)
    found = Counter(run.task().classes[run.task().class_index(row)] for row in rows)
    assert found == {name: 6 * fifths for name, fifths in classes.items()}
    export(experiment, tmp_path, console)
    verdict = Detector(model=tmp_path).check("the wasps ran late")
    assert (verdict.flagged, verdict.scores.sexism) == (True, None)
    assert (verdict.severity and round(verdict.severity)) == severity


def test_patience_stops_a_run_and_the_best_epoch_is_kept(toy, console):
    settings = {"training__epochs": 50, "training__patience": 2, "training__select": "macro_f1"}
    metrics = train(toy(CNN, **settings), console).metrics()
    assert len(metrics["epochs"]) == metrics["epoch"] + 2 < 50


def test_the_techniques_compose(toy, console):
    training = {
        **{"focal": 2, "class_weights": True, "sampling": "up", "mlm": "joint", "epochs": 12},
        **{"drop_near_duplicates": 0.8, "tuned_layers": 2, "decay": "l2", "weight_decay": 1e-5},
    }
    variants = {"eda": 0.1, "synonyms": "vectors.txt", "token_noise": 0.02, "label_noise": 0.02}
    model = TIM | {"two_stage": True, "bottleneck": True}
    experiment = toy(model, training=training, variants=variants, split={"folds": 5, "fold": 3})
    assert train(experiment, console).metrics()["weighted_f1"] > 0.9
