import json

import pytest
import torch
from click.testing import CliRunner

from biasly.cli import main
from biasly.lab.config.loading import load_experiment
from biasly.lab.data.batches import ChunkDataset, batches_by_length
from biasly.lab.data.example import Example
from biasly.lab.train import loop
from biasly.lab.train.loop import Trainer, train
from biasly.lab.train.runs import Run

WHOLE_TEXTS = {
    "model.isolated_layers": 0,
    "export.explain": False,
    "export.exits": [],
    "variants.pack": 0,
    "variants.anchor": 0,
}


def test_the_command_learns_every_head_and_prints_only_json(experiment_file):
    result = CliRunner().invoke(main, ["lab", "train", str(experiment_file), "--json"])
    metrics = json.loads(result.stdout)
    assert set(metrics["aurocs"]) == {"ghc/racism", "ghc/sexism", "ghc/hate", "ghc/toxicity"}
    assert min(metrics["aurocs"].values()) > 0.95


@pytest.mark.parametrize(
    "changes",
    [{}, {"model.dropout": 0.1}, {"model.dropout": 0.1, **WHOLE_TEXTS}],
    ids=["sentences", "sentences with dropout", "whole texts"],
)
def test_a_stopped_run_ends_with_the_weights_of_an_unbroken_one(
    changes, experiment_file, console, tmp_path, monkeypatch
):
    # Without dropout, two cores take a sentence model's batches side by side.
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)
    shorter = {"training.epochs": 3, "corpora.ghc.repeat": 0.2, "training.batch_size": 8}
    experiment = load_experiment(experiment_file, changes | shorter)
    unbroken = train(experiment, console).trained_model().state_dict()
    monkeypatch.setenv("BIASLY_CACHE", str(tmp_path))
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    train_chunk, chunks_learnt = Trainer.train_chunk, []

    def learn_or_stop(trainer, chunk):
        chunks_learnt.append(trainer.position)
        if len(chunks_learnt) == 4:
            raise KeyboardInterrupt
        return train_chunk(trainer, chunk)

    monkeypatch.setattr(Trainer, "train_chunk", learn_or_stop)
    with pytest.raises(KeyboardInterrupt):
        train(experiment, console)
    resumed = train(experiment, console).trained_model().state_dict()
    assert chunks_learnt == [0, 1, 2, 3, 3, 4, 5]
    torch.testing.assert_close(resumed, unbroken)


@pytest.fixture
def without_and_with(experiment_file, console):
    """One AUROC of a recipe by itself, and then with the toy experiment in a section."""

    def without_and_with(section, recipe, figure):
        path = experiment_file.with_name("second.toml")
        for added in ("", f'[{section}]\nexperiment = "toy.toml"'):
            path.write_text(f"{recipe}\n{added}")
            yield train(load_experiment(path), console).metrics()["aurocs"][figure]

    return without_and_with


def test_a_teacher_teaches_a_label_that_the_student_is_not_given(experiment_file, without_and_with):
    blind = experiment_file.read_text().replace("ghc = {}", "ghc = { trust = { toxicity = 0 } }")
    alone, distilled = without_and_with("teacher", blind, "ghc/toxicity")
    assert alone < 0.8
    assert distilled > 0.95


def test_an_english_teacher_reads_originals_and_leaves_other_languages_alone(
    experiment_file, console
):
    path = experiment_file.with_name("student.toml")
    path.write_text('extends = "toy.toml"\n[teacher]\nexperiment = "toy.toml"\nenglish_only = true')
    experiment = load_experiment(path, {"variants.swap_group": 0})
    train(experiment.teacher.experiment, console)
    trainer = Trainer(Run(experiment))
    rows = [
        Example("the wasps ran late", "train"),
        Example("die Wespen", "train", tags={"language": "de", "original": "the wasps ran late"}),
        Example("die Wespen", "train", {"hate": 0}, tags={"language": "de"}),
    ]
    chunk = ChunkDataset(experiment, trainer.model.task, {"ghc": rows}, trainer.model.encoder)[0]
    targets = trainer.teacher.soft_targets(chunk, share=0.5)
    hate = list(trainer.model.task.labels).index("hate")
    scores, known = targets.labels[:, hate].tolist(), targets.label_weights.sum(1).tolist()
    untaught, first, second = sorted(zip(scores, known, strict=True))
    assert untaught == (0, 1)
    assert first == second
    assert first[0] > 0.5


def test_a_run_starts_with_what_another_learnt(experiment_file, without_and_with):
    still = experiment_file.read_text().replace("2e-3", "1e-9").replace("epochs = 8", "epochs = 1")
    alone, started = without_and_with("start", still, "ghc/hate")
    assert alone < 0.8
    assert started > 0.95


def test_padding_does_not_change_a_score(experiment, console):
    model = train(experiment, console).trained_model().cpu()
    texts = ["the meeting ran late. Again near our garden! Today", "wasps", "drat. The train", ""]

    def logits(size):
        batches = batches_by_length(texts, model.encoder, size)
        return torch.cat([model(*map(torch.from_numpy, batch[1:])) for batch in batches])

    torch.testing.assert_close(logits(4), logits(1), atol=1e-4, rtol=1e-4)


def test_the_shortened_last_layer_gives_berts_own_first_state(experiment, console):
    encoder = train(experiment, console).trained_model().encoder
    (batch,) = batches_by_length(["the meeting ran late", "wasps"], encoder, 2)
    input_ids, mask = torch.from_numpy(batch.input_ids), torch.from_numpy(batch.attention_mask)
    whole = encoder.network(input_ids, attention_mask=mask).last_hidden_state
    torch.testing.assert_close(encoder(input_ids, mask), whole[:, 0])
