"""Metrics for a model on held-out rows. Each runs from 0 to 1, except loss and perplexity."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np
import torch
from sklearn.metrics import accuracy_score, f1_score
from torch import Tensor
from torch.nn.functional import cross_entropy

from biasly.lab.data.batches import EVAL_BATCH_SIZE, batches_by_length
from biasly.lab.data.example import Example
from biasly.lab.data.splits import Corpora, all_rows
from biasly.lab.models.classifier import Classifier
from biasly.lab.tasks.base import Predictions
from biasly.lab.train.hardware import predict_logits
from biasly.lab.train.objective import predict_masked
from biasly.measures.metrics import auroc

Metrics = dict[str, Any]

_METRICS = {
    "accuracy": accuracy_score,
    "weighted_f1": partial(f1_score, average="weighted", zero_division=0),
    "macro_f1": partial(f1_score, average="macro", zero_division=0),
}


def evaluate(
    model: Classifier, corpora: Corpora, hard: bool, weigh: Callable[[Sequence[Example]], Tensor]
) -> tuple[Metrics, list[Predictions]]:
    """Where a task has several classification problems, each metric is their mean."""
    rows, task = all_rows(corpora), model.task
    texts = [row.text for row in rows]
    if task.name == "mlm":
        return _mlm_metrics(model, texts), []
    logits = predict_logits(model, batches_by_length(texts, model.encoder, EVAL_BATCH_SIZE))
    targets = task.targets(rows, [{}] * len(rows), hard).weighted(weigh(rows))
    predictions = list(task.predictions(corpora, logits))
    metrics = {
        **mean_metrics((one.truth, one.predicted) for one in predictions),
        **auroc_metrics(predictions),
        "loss": task.loss(logits, targets).item(),
    }
    return metrics, predictions


def mean_metrics(pairs: Iterable[tuple[Any, Any]]) -> Metrics:
    """Accuracy and F1, averaged over pairs of true and predicted classes."""
    given = list(pairs)
    return {
        name: fmean([metric(*pair) for pair in given] or [0]) for name, metric in _METRICS.items()
    }


def auroc_metrics(predictions: Iterable[Predictions]) -> Metrics:
    aurocs = {one.name: _auroc(one) for one in predictions if len(set(one.truth)) > 1}
    return {"auroc": fmean(aurocs.values()) if aurocs else 0.5, "aurocs": aurocs}


def _auroc(predictions: Predictions) -> float:
    """The mean of each class's one-versus-rest AUROC."""
    present = np.unique(predictions.truth)
    classes = present[1:] if len(predictions.classes) == 2 else present
    return fmean(
        auroc(predictions.truth == index, predictions.probabilities[:, index]) for index in classes
    )


@torch.no_grad()
def _mlm_metrics(model: Classifier, texts: Sequence[str]) -> Metrics:
    model.eval()
    random = torch.Generator().manual_seed(0)  # the same tokens are masked for every model
    total, correct, count = 0.0, 0, 0
    for batch in batches_by_length(texts, model.encoder, EVAL_BATCH_SIZE // 4):
        _, logits, truth = predict_masked(model, batch, random)
        total += cross_entropy(logits, truth, reduction="sum").item()
        correct += int((logits.argmax(dim=1) == truth).sum())
        count += len(truth)
    loss = total / max(1, count)
    return {"loss": loss, "perplexity": math.exp(loss), "accuracy": correct / max(1, count)}
