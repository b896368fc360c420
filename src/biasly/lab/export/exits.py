"""Learns to guess a model's scores from its early layers, so that plain text can skip the rest."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from biasly.detect.folder import GRAPH
from biasly.detect.labels import Label
from biasly.errors import BiaslyError
from biasly.lab.config.experiment import Export
from biasly.lab.data.batches import Chunks
from biasly.lab.export.branching import set_bounds
from biasly.lab.export.dev_sets import Judges
from biasly.lab.export.draft import Draft
from biasly.lab.export.probes import Pooling, Seen, fit, read_states
from biasly.lab.export.thresholds import Scored
from biasly.lab.models.classifier import Classifier
from biasly.lab.tasks.base import Task

GUARDED: tuple[Label, ...] = ("hate", "toxicity")  # a window leaves only if both are low
_CHUNKS = 48
_TRIES = 25
_HIGHEST_BOUND = 0.5  # of the label's threshold

Floats = NDArray[np.float64]


def fit_exits(model: Classifier, chunks: Chunks, depths: Sequence[int]) -> dict[int, Pooling]:
    """They learn from the training rows with their variants, so buried and disguised ones too."""
    if max(depths) >= (layers := len(model.encoder.layers())):
        raise BiaslyError(f"export.exits must be under the model's {layers} layers. Lower them.")
    batches = [batch for at in range(min(_CHUNKS, len(chunks))) for batch in chunks[at].batches]
    exits = {}
    for depth, seen in zip(depths, read_states(model, batches, depths), strict=True):
        torch.manual_seed(0)
        exits[depth] = Pooling(model.encoder.width, model.task.outputs)
        fit(exits[depth], seen, partial(_loss, exits[depth], model.task))
    return exits


def _loss(probe: Pooling, task: Task, batch: Seen) -> Tensor:
    raw = probe(batch.states, batch.mask)
    wanted = task.label_logits(batch.raw).sigmoid()
    labels = binary_cross_entropy_with_logits(task.label_logits(raw), wanted)
    return labels + 0.03 * smooth_l1_loss(raw, batch.raw)  # which keeps low scores in order


def open_exits(draft: Draft, judges: Judges, full: Scored, settings: Export) -> None:
    """Set how low each exit's guesses must be."""

    def write(bounds: Sequence[Sequence[float]]) -> None:
        set_bounds(draft.path / GRAPH, bounds)
        draft.update(exits=dict(zip(map(str, settings.exits), bounds, strict=True)))

    guesses = []
    for depth in settings.exits:
        write([[2 * (other == depth)] * len(GUARDED) for other in settings.exits])
        guesses.append(_guarded(draft.score(judges.corpora)))
    thresholds = np.array([draft.config["thresholds"][label] for label in GUARDED])
    bounds = highest_bounds(
        np.stack(guesses), _guarded(full) >= thresholds, thresholds, settings.exits_lose
    )
    write(bounds.tolist())


def highest_bounds(
    guesses: Floats, labelled: NDArray[np.bool_], thresholds: Floats, lose: float
) -> Floats:
    """[exits, labels], from [exits, texts, labels]. Each label loses at most `lose` of its texts.

    The exits tend to miss the same texts, so each may have more than an equal part of the loss.
    """
    bounds = np.zeros((len(guesses), len(thresholds)))
    if not labelled.any(axis=0).all():
        return bounds
    for share in np.linspace(0, lose, _TRIES):
        reached = [
            np.quantile(guesses[:, own, at], share, axis=1, method="lower")
            for at, own in enumerate(labelled.T)
        ]
        # Scores are rounded, and the graph compares them before that.
        tried = np.minimum(np.transpose(reached) - 1e-4, _HIGHEST_BOUND * thresholds).clip(0)
        leaves = (guesses < tried[:, None]).all(axis=2).any(axis=0)
        if any(leaves[own].mean() > lose for own in labelled.T):
            break
        bounds = tried.round(4)
    return bounds


def _guarded(scored: Scored) -> Floats:
    return np.array([[one[label] for label in GUARDED] for own in scored.values() for one in own])
