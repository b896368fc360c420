"""Fits a scale and a shift for each raw logit, so that scores mean what they say."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from biasly.detect.verdict import LABELS, Label
from biasly.lab.batches import SCORING_BATCH, batches_by_length
from biasly.lab.classifier import RAW_LOGITS, Classifier
from biasly.lab.corpora.example import Example
from biasly.lab.hardware import raw_scores
from biasly.lab.judging import Judges
from biasly.lab.losses import soft
from biasly.lab.targets import Targets


def calibrate(model: Classifier, judges: Judges) -> dict[str, Any]:
    """Fold the fit into the model's last layer, and describe it for config.json."""
    rows: list[Example] = []
    trusts = []
    for name, examples in judges.corpora.items():
        trust: dict[Label, float] = {
            label: float(name in judges.by_label.get(label, ())) for label in LABELS
        }
        if any(trust.values()):
            rows += map(_decided, examples)
            trusts += [trust] * len(examples)
    targets = Targets.of(rows, trusts)
    texts = [row.text for row in rows]
    scale, shift = fit(
        raw_scores(model, batches_by_length(texts, model.encoder, SCORING_BATCH)), targets
    )
    with torch.no_grad():
        model.cpu().head.weight.mul_(scale[:, None])
        model.head.bias.mul_(scale).add_(shift)
    base_rates = (targets.labels * targets.label_weights).sum(0) / targets.label_weights.sum(0)
    return {
        "method": "Platt scaling of each raw logit, folded into the graph",
        "scale": [round(value, 4) for value in scale.tolist()],
        "shift": [round(value, 4) for value in shift.tolist()],
        "base_rates": {
            label: round(base_rates[LABELS.index(label)].item(), 4) for label in judges.by_label
        },
    }


def fit(raw: Tensor, targets: Targets) -> tuple[Tensor, Tensor]:
    log_scale, shift = (torch.zeros(RAW_LOGITS, requires_grad=True) for _ in range(2))
    optimizer = torch.optim.LBFGS([log_scale, shift], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        # One row's worth of pull towards no change keeps a small split from running away.
        prior = (log_scale.square().sum() + shift.square().sum()) / (2 * len(raw))
        total = soft(raw * log_scale.exp() + shift, targets) + prior
        torch.autograd.backward(total)
        return total

    optimizer.step(loss)
    return log_scale.detach().exp(), shift.detach()


def _decided(row: Example) -> Example:
    """A score is the chance that most raters would agree, not the share of them who do."""
    shares = {label: getattr(row, label) for label in LABELS}
    majorities: dict[str, Any] = {
        label: float(share >= 0.5) for label, share in shares.items() if share is not None
    }
    return replace(row, **majorities)
