"""Loads a run's data, and initialises its model from scratch or from another run."""

from random import Random

import torch

from biasly.errors import BiaslyError
from biasly.lab.config.experiment import PRETRAINING_TASKS, Experiment, TrainingConfig
from biasly.lab.data.near_duplicates import keep_mask
from biasly.lab.data.splits import Corpora, Splits, all_rows, at_most, load_splits, prepared
from biasly.lab.models.classifier import Classifier
from biasly.lab.models.encoders import ENCODERS
from biasly.lab.models.encoders.base import Encoder, preprocessor
from biasly.lab.models.sentence_classifier import build_classifier
from biasly.lab.tasks import build_task
from biasly.lab.tasks.base import Task
from biasly.lab.train.class_counts import check_classes
from biasly.lab.train.runs import Run


def load_data(experiment: Experiment) -> tuple[Task, Splits]:
    splits = load_splits(experiment)
    task, teacher = build_task(experiment, all_rows(splits.train)), experiment.teacher
    if teacher and task.classes != Run(teacher.experiment).task().classes:
        raise BiaslyError("The teacher learnt other classes. Train both on the same labels.")
    train, dev, test = (prepared(part, experiment.corpora, task.prepare) for part in splits)
    dev, test = (at_most(part, experiment.training.validation_rows) for part in (dev, test))
    if not (dev and test):
        raise BiaslyError(
            "No labelled rows are left for development and testing.\n"
            "Give more rows with distinct texts, or add a [split] section."
        )
    if experiment.task not in PRETRAINING_TASKS:
        check_classes(task, Splits(train, dev, test))
    if limit := experiment.training.drop_near_duplicates:
        keep = iter(keep_mask([row.text for row in all_rows(train)], limit))
        train = {name: [row for row in rows if next(keep)] for name, rows in train.items()}
    return task, Splits(train, dev, test)


def init_model(experiment: Experiment, task: Task, train: Corpora) -> Classifier:
    settings = experiment.model
    start = Run(experiment.start.experiment) if experiment.start else None
    if start and start.experiment.model.encoder == settings.encoder:
        tokenizer = start.tokenizer()
    else:
        clean = preprocessor(settings.cleaning_steps)
        texts = [clean(row.text) for row in all_rows(train)]
        tokenizer = ENCODERS[settings.encoder].build_tokenizer(settings, texts)
    torch.manual_seed(experiment.training.seed)
    model = build_classifier(experiment, task, tokenizer)
    for network in model.networks:
        network.encoder.load_vectors()
        _freeze(network.encoder, experiment.training)
    if max(experiment.export.exits, default=-1) >= (layers := len(model.encoder.layers())):
        raise BiaslyError(f"export.exits must be under the model's {layers} layers. Lower them.")
    if start:
        _load_start_weights(model, start, experiment)
    return model


def _load_start_weights(model: Classifier, start: Run, experiment: Experiment) -> None:
    weights, before, now = start.weights(), start.experiment.model, experiment.model
    same_head = start.task() == model.task and all(
        getattr(before, name) == getattr(now, name)
        for name in ("encoder", "dense", "bottleneck", "two_stage")
    )
    if same_head:
        model.load_state_dict(weights, strict=False)
        return
    prefix = "stack.0.encoder."
    own = {name.removeprefix(prefix): part for name, part in weights.items() if prefix in name}
    for network in model.networks:
        network.encoder.load_state_dict(own, strict=False)  # Tweet2Vec fills only a part


def _freeze(encoder: Encoder, settings: TrainingConfig) -> None:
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
    trainable = {id(weight) for layer in tuned for weight in layer.parameters()}
    for weight in encoder.parameters():
        weight.requires_grad_(weight.requires_grad and id(weight) in trainable)
