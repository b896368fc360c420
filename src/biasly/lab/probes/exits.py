"""Learns to guess a model's scores from its early layers, so that plain text can skip the rest."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from biasly.detect.folder import GRAPH
from biasly.detect.verdict import Label
from biasly.errors import BiaslyError
from biasly.lab.batches import Chunks
from biasly.lab.branching import set_bounds
from biasly.lab.classifier import Classifier
from biasly.lab.draft import Draft
from biasly.lab.judging import Judges
from biasly.lab.operating_point import Scored
from biasly.lab.probes.fitting import Pooling, Seen, fit, read_states
from biasly.lab.settings.experiment import Export
from biasly.lab.tasks.base import Task

GUARDED: tuple[Label, ...] = ("hate", "toxicity")  # a window leaves only if both are low
_CHUNKS = 64
_HIGHEST_BOUND = 0.5  # of the label's threshold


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


def open_exits(draft: Draft, judges: Judges, full: Scored, settings: Export) -> Scored:
    """Set how low each exit's guesses must be, and give the scores that result."""

    def score_with(bounds: Sequence[Sequence[float]]) -> Scored:
        set_bounds(draft.path / GRAPH, bounds)
        draft.update(exits=dict(zip(map(str, settings.exits), bounds, strict=True)))
        return draft.score(judges.corpora)

    count, thresholds, bounds = len(settings.exits), draft.config["thresholds"], []
    for number in range(count):
        early = score_with([[2 * (at == number)] * len(GUARDED) for at in range(count)])
        share = settings.exits_lose / count
        bounds.append([bound(early, full, label, thresholds[label], share) for label in GUARDED])
    return score_with(bounds)


def bound(early: Scored, full: Scored, label: Label, threshold: float, share: float) -> float:
    """The early score that all but `share` of the texts with this label reach."""
    guesses = [
        guess[label] or 0
        for name in full
        for guess, scores in zip(early[name], full[name], strict=True)
        if (scores[label] or 0) >= threshold
    ]
    reached = float(np.quantile(guesses or [0], share, method="lower"))
    return round(min(reached, _HIGHEST_BOUND * threshold), 4)
