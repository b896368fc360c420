"""What a run begins with: its rows, and a model that is new or taken from another run."""

from dataclasses import replace
from itertools import compress, islice
from random import Random

import torch

from biasly.errors import BiaslyError
from biasly.lab.config.experiment import Experiment, Training
from biasly.lab.data.near_duplicates import distinct
from biasly.lab.data.splits import Corpora, Splits, admitted, load_splits
from biasly.lab.models.classifier import Classifier
from biasly.lab.models.encoders import ENCODERS
from biasly.lab.models.encoders.base import Encoder, preparing
from biasly.lab.tasks import task_for
from biasly.lab.tasks.base import Task
from biasly.lab.train.class_counts import check_classes
from biasly.lab.train.runs import Run


def read_rows(experiment: Experiment) -> tuple[Task, Splits]:
    splits = load_splits(experiment)
    task = task_for(experiment.task, [row for rows in splits.train.values() for row in rows])
    if (
        experiment.teacher
        and list(task.classes) != Run(experiment.teacher.experiment).task().classes
    ):
        raise BiaslyError("The teacher learnt other classes. Train both on the same labels.")
    splits = admitted(splits, task.admit)
    check_classes(task, splits)
    if limit := experiment.training.drop_near_duplicates:
        kept = iter(distinct([row.text for rows in splits.train.values() for row in rows], limit))
        train = {
            name: list(compress(rows, list(islice(kept, len(rows)))))
            for name, rows in splits.train.items()
        }
        splits = replace(splits, train=train)
    return task, splits


def new_model(experiment: Experiment, task: Task, train: Corpora) -> Classifier:
    settings = experiment.model
    start = Run(experiment.start.experiment) if experiment.start else None
    if start and start.experiment.model.encoder == settings.encoder:
        tokenizer = start.tokenizer()
    else:
        clean = preparing(settings.cleaning_steps)
        texts = [clean(row.text) for rows in train.values() for row in rows]
        tokenizer = ENCODERS[settings.encoder].vocabulary(settings, texts)
    torch.manual_seed(experiment.training.seed)
    model = Classifier(experiment, task, tokenizer)
    for stage in model.stages:
        stage.encoder.prime()
        _freeze(stage.encoder, experiment.training)
    if start:
        _take_weights(model, start, experiment)
    return model


def _take_weights(model: Classifier, start: Run, experiment: Experiment) -> None:
    weights, before, now = start.weights(), start.experiment.model, experiment.model
    same_head = start.task().classes == list(model.task.classes) and all(
        getattr(before, name) == getattr(now, name)
        for name in ("encoder", "dense", "bottleneck", "two_stage")
    )
    if same_head and start.experiment.task == experiment.task:
        model.load_state_dict(weights, strict=False)
        return
    prefix = "stack.0.encoder."
    own = {name.removeprefix(prefix): part for name, part in weights.items() if prefix in name}
    for stage in model.stages:
        stage.encoder.load_state_dict(own, strict=False)  # Tweet2Vec gives a word model a part


def _freeze(encoder: Encoder, settings: Training) -> None:
    if settings.tuned_layers is None:
        return
    layers = list(encoder.layers())
    if settings.tuned_layers > len(layers):
        raise BiaslyError(
            f"training.tuned_layers is more than the model's {len(layers)}. Lower it."
        )
    if settings.tuned == "random":
        Random(settings.seed).shuffle(layers)
    tuned = layers[len(layers) - settings.tuned_layers :]
    spared = {id(weight) for layer in tuned for weight in layer.parameters()}
    for weight in encoder.parameters():
        weight.requires_grad_(weight.requires_grad and id(weight) in spared)
