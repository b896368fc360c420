"""Fits a scale and a shift for each raw logit, so that scores mean what they say."""

from typing import Any, NamedTuple

import torch
from torch import Tensor

from biasly.detect.labels import LABELS, Label
from biasly.lab.data.batches import SCORING_BATCH, batches_by_length
from biasly.lab.data.example import Example
from biasly.lab.export.dev_sets import Judges
from biasly.lab.models.classifier import Classifier
from biasly.lab.tasks.base import Task
from biasly.lab.tasks.targets import Targets
from biasly.lab.train.hardware import raw_scores

_STEPS = 100


class Calibration(NamedTuple):
    scale: Tensor
    shift: Tensor

    def described(self, judges: Judges) -> dict[str, Any]:
        """For config.json."""
        base_rates = {}
        for label, names in judges.by_label.items():
            shares = [getattr(row, label) for name in names for row in judges.corpora[name]]
            decided = [share >= 0.5 for share in shares if share is not None]
            base_rates[label] = round(sum(decided) / len(decided), 4)
        return {
            "method": "Platt scaling of each raw logit, folded into the graph",
            "scale": [round(value, 4) for value in self.scale.tolist()],
            "shift": [round(value, 4) for value in self.shift.tolist()],
            "base_rates": base_rates,
        }


def calibrate(model: Classifier, judges: Judges) -> Calibration:
    rows: list[Example] = []
    trusts = []
    for name, examples in judges.corpora.items():
        trust: dict[Label, float] = {
            label: float(name in judges.by_label.get(label, ())) for label in LABELS
        }
        if any(trust.values()):
            rows += examples
            trusts += [trust] * len(examples)
    # A score is the chance that most raters would agree, not the share of them who do.
    targets = model.task.targets(rows, trusts, hard=model.task.name != "labels")
    targets = targets._replace(labels=(targets.labels >= 0.5).float())
    batches = batches_by_length([row.text for row in rows], model.encoder, SCORING_BATCH)
    return fit(model.task, raw_scores(model, batches), targets)


def fit(task: Task, raw: Tensor, targets: Targets) -> Calibration:
    log_scale, shift = (torch.zeros(task.outputs, requires_grad=True) for _ in range(2))
    # No line search, which would stall: the loss holds parts that pass back no gradient.
    optimizer = torch.optim.Rprop([log_scale, shift])
    for _ in range(_STEPS):
        optimizer.zero_grad()
        # One row's worth of pull towards no change keeps a small split from running away.
        prior = (log_scale.square().sum() + shift.square().sum()) / (2 * len(raw))
        torch.autograd.backward(task.loss(raw * log_scale.exp() + shift, targets) + prior)
        optimizer.step()
    return Calibration(log_scale.detach().exp(), shift.detach())
