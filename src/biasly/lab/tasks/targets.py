"""Each row's training targets, and the weight of each in the loss."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import torch
from torch import Tensor

from biasly.detect.labels import Label

Trust = Mapping[Label, float]


class Targets(NamedTuple):
    labels: Tensor  # [rows, labels], independent probabilities
    label_weights: Tensor  # [rows, labels], 0 where the corpus is silent
    classes: Tensor  # [rows, classes], which sum to 1
    class_weights: Tensor  # [rows]

    def select(self, rows: Tensor) -> Self:
        return type(self)(*(part[rows] for part in self))

    def replaced(self, rows: Tensor, new: Self) -> Self:
        parts = zip(self, new, strict=True)
        return type(self)(*(old.index_copy(0, rows, part) for old, part in parts))

    def to(self, device: torch.device) -> Self:
        return type(self)(*(part.to(device) for part in self))

    def weighted(self, weights: Tensor) -> Self:
        return self._replace(
            label_weights=self.label_weights * weights[:, None],
            class_weights=self.class_weights * weights,
        )

    def distilled(self, labels: Tensor, classes: Tensor, share: float) -> Self:
        """Mix in a teacher's probabilities, which also fill in whatever the corpus left blank."""
        return type(self)(
            labels.lerp(self.labels, (1 - share) * self.label_weights),
            torch.ones_like(self.label_weights),
            classes.lerp(self.classes, (1 - share) * self.class_weights[:, None]),
            torch.ones_like(self.class_weights),
        )
