"""Figures for a yes-or-no label. Each is a share, from 0 to 1."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, slots=True)
class Confusion:
    hits: int
    false_alarms: int
    misses: int
    passes: int

    @classmethod
    def of(cls, truth: ArrayLike, predicted: ArrayLike) -> Self:
        cells = 2 * np.asarray(predicted, dtype=bool) + np.asarray(truth, dtype=bool)
        passes, misses, false_alarms, hits = np.bincount(cells, minlength=4).tolist()
        return cls(hits, false_alarms, misses, passes)

    @property
    def accuracy(self) -> float:
        return _share(self.hits + self.passes, self.false_alarms + self.misses)

    @property
    def precision(self) -> float:
        return _share(self.hits, self.false_alarms)

    @property
    def recall(self) -> float:
        return _share(self.hits, self.misses)

    @property
    def false_alarm_rate(self) -> float:
        return _share(self.false_alarms, self.passes)

    @property
    def f1(self) -> float:
        return _share(2 * self.hits, self.false_alarms + self.misses)

    @property
    def macro_f1(self) -> float:
        errors = self.false_alarms + self.misses
        return (_share(2 * self.hits, errors) + _share(2 * self.passes, errors)) / 2


def auroc(truth: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a positive outscores a negative, with ties counted as half."""
    positive, values = np.asarray(truth, dtype=bool), np.asarray(scores)
    negatives, positives = np.sort(values[~positive]), values[positive]
    below = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(below.sum() / (2 * len(positives) * len(negatives)))


def calibration_error(truth: ArrayLike, scores: ArrayLike, bins: int = 10) -> float:
    """The mean gap between score and outcome, over bins of equal width."""
    values = np.asarray(scores, dtype=float)
    which = np.minimum((values * bins).astype(int), bins - 1)
    gaps = np.bincount(which, weights=values - np.asarray(truth, dtype=float))
    return float(np.abs(gaps).sum() / len(values))


def _share(part: int, rest: int) -> float:
    return part / (part + rest) if part else 0.0
