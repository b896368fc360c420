"""Learns which words carry an attack, and whom it is aimed at, from annotated rows."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from biasly.errors import BiaslyError
from biasly.lab.augment.variants import retargeted
from biasly.lab.data.batches import batches_by_length
from biasly.lab.data.example import Example
from biasly.lab.data.groups import TARGET_GROUPS
from biasly.lab.data.splits import Corpora
from biasly.lab.export.probes import HiddenStates, PoolingProbe, collect_states, fit
from biasly.lab.models.classifier import Classifier

_BATCH, _WIDTH = 64, 64
_MIN_ROWS = 50  # for a group to be named at all
_RETARGETED_COPIES = 3
_UNKNOWN = -1


class Explainer(nn.Module):
    """It reads the states that enter the encoder's last layer."""

    def __init__(self, width: int, groups: Sequence[str]) -> None:
        super().__init__()
        self.groups = groups
        self.word_head = nn.Sequential(nn.Linear(width, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, 1))
        self.group_head = PoolingProbe(width, len(groups))

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Logits: [texts, tokens] and [texts, groups]."""
        return self.word_head(states)[:, :, 0], self.group_head(states, mask)


class _Targets(NamedTuple):
    tokens: list[int]  # each 1, 0 or unknown
    groups: list[int]


def fit_explainer(model: Classifier, train: Corpora) -> Explainer:
    rows = [
        row for rows in train.values() for row in rows if row.rationale or row.groups is not None
    ]
    groups = [
        group
        for group in TARGET_GROUPS
        if sum(group in (row.groups or ()) for row in rows) >= _MIN_ROWS
    ]
    if not (groups and any(row.rationale for row in rows)):
        raise BiaslyError(
            "export.explain learns from marked words and named targets, and no corpus has both.\n"
            "Train on hatexplain too, or set it to false."
        )
    # The corpora attack few groups, so any other would be taken for the nearest of those.
    random = Random(0)
    rows += filter(None, [retargeted(row, random) for row in rows * _RETARGETED_COPIES])
    batches = batches_by_length([row.text for row in rows], model.encoder, _BATCH)
    truths = [_targets(model, row, groups) for row in rows]
    torch.manual_seed(0)
    explainer = Explainer(model.encoder.width, groups)

    def loss(batch: HiddenStates) -> Tensor:
        known, length = [truths[row] for row in batch.rows], batch.mask.shape[1]
        tokens = [one.tokens + [_UNKNOWN] * (length - len(one.tokens)) for one in known]
        word_logits, group_logits = explainer(batch.states, batch.mask)
        return _loss(word_logits, tokens) + _loss(group_logits, [one.groups for one in known])

    (collected,) = collect_states(model, batches, [-1])
    fit(explainer, collected, loss)
    return explainer


def _targets(model: Classifier, row: Example, groups: Sequence[str]) -> _Targets:
    starts = [word.start() for word in re.finditer(r"\S+", row.text)]
    tokens = [
        int(bisect_right(starts, end - 1) - 1 in row.rationale)
        if row.rationale and end
        else _UNKNOWN
        for _, end in model.encoder.tokenizer.encode(row.text).offsets
    ]
    return _Targets(tokens, [_UNKNOWN if row.groups is None else g in row.groups for g in groups])


def _loss(logits: Tensor, truth: list[list[int]]) -> Tensor:
    wanted = torch.tensor(truth, dtype=torch.float32)
    known = wanted != _UNKNOWN
    total = binary_cross_entropy_with_logits(logits[known], wanted[known], reduction="sum")
    return total / known.sum().clamp(min=1)
