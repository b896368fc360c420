"""Platt scaling: a scale and a shift for each logit, so that scores are true probabilities."""

from statistics import fmean
from typing import Any, NamedTuple

import torch
from torch import Tensor

from biasly.lab.data.batches import EVAL_BATCH_SIZE, batches_by_length
from biasly.lab.data.example import Example
from biasly.lab.export.dev_sets import DevSets
from biasly.lab.models.classifier import Classifier
from biasly.lab.tasks.base import Task
from biasly.lab.tasks.targets import Targets
from biasly.lab.train.hardware import predict_logits

_STEPS = 100


class Calibration(NamedTuple):
    scale: Tensor
    shift: Tensor

    def to_config(self, dev: DevSets) -> dict[str, Any]:
        """The `calibration` field of config.json."""
        base_rates = {}
        for label, names in dev.by_label.items():
            rows = [row for name in names for row in dev.corpora[name] if label in row.labels]
            base_rates[label] = round(fmean(bool(row.has(label)) for row in rows), 4)
        return {
            "method": "Platt scaling of each raw logit, folded into the graph",
            "scale": [round(value, 4) for value in self.scale.tolist()],
            "shift": [round(value, 4) for value in self.shift.tolist()],
            "base_rates": base_rates,
        }


def calibrate(model: Classifier, dev: DevSets) -> Calibration:
    rows: list[Example] = []
    trusts = []
    for name, examples in dev.corpora.items():
        trust = {label: float(name in dev.by_label.get(label, ())) for label in model.task.labels}
        if any(trust.values()):
            rows += examples
            trusts += [trust] * len(examples)
    # A score is the chance that most raters would agree, not the share of them who do.
    targets = model.task.targets(rows, trusts, hard=model.task.name != "labels")
    targets = targets._replace(labels=(targets.labels >= 0.5).float())
    batches = batches_by_length([row.text for row in rows], model.encoder, EVAL_BATCH_SIZE)
    return fit(model.task, predict_logits(model, batches), targets)


def fit(task: Task, logits: Tensor, targets: Targets) -> Calibration:
    log_scale, shift = (torch.zeros(task.outputs, requires_grad=True) for _ in range(2))
    # A line search would stall, because parts of the loss are detached from the gradient.
    optimizer = torch.optim.Rprop([log_scale, shift])
    for _ in range(_STEPS):
        optimizer.zero_grad()
        # A prior worth one row pulls towards no change, so that a small split cannot diverge.
        prior = (log_scale.square().sum() + shift.square().sum()) / (2 * len(logits))
        torch.autograd.backward(task.loss(logits * log_scale.exp() + shift, targets) + prior)
        optimizer.step()
    return Calibration(log_scale.detach().exp(), shift.detach())
