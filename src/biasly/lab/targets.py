"""What each row should be scored as, and how much each of its labels counts."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor

from biasly.detect.verdict import LABELS, Label
from biasly.lab.classifier import SEVERITIES, label_logits, log_severities
from biasly.lab.corpora.example import Example

Trust = Mapping[Label, float]


class Targets(NamedTuple):
    labels: Tensor  # [rows, 4]
    label_weights: Tensor  # [rows, 4], 0 where the corpus is silent
    severities: Tensor  # [rows, 6]
    severity_weights: Tensor  # [rows]

    @classmethod
    def of(cls, rows: Sequence[Example], trusts: Sequence[Trust]) -> Self:
        return cls(
            torch.tensor([[getattr(row, label) or 0.0 for label in LABELS] for row in rows]),
            torch.tensor(
                [
                    [trust.get(name, 1.0) * (getattr(row, name) is not None) for name in LABELS]
                    for row, trust in zip(rows, trusts, strict=True)
                ]
            ),
            torch.tensor([row.severity or (0,) * SEVERITIES for row in rows], dtype=torch.float32),
            torch.tensor([row.severity_weight if row.severity else 0.0 for row in rows]),
        )

    def select(self, rows: Tensor) -> Self:
        return type(self)(*(part[rows] for part in self))

    def to(self, device: torch.device) -> Self:
        return type(self)(*(part.to(device) for part in self))

    def taught(self, teacher_raw: Tensor, share: float) -> Self:
        """Mix in a teacher's opinion, which alone fills whatever the corpus left blank."""
        own_labels = (1 - share) * self.label_weights
        own_severities = (1 - share) * self.severity_weights[:, None]
        return type(self)(
            label_logits(teacher_raw).sigmoid().lerp(self.labels, own_labels),
            torch.ones_like(self.label_weights),
            log_severities(teacher_raw).exp().lerp(self.severities, own_severities),
            torch.ones_like(self.severity_weights),
        )
