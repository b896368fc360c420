"""Metrics for binary classification, each from 0 to 1. The base install has no scikit-learn."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class ConfusionMatrix(NamedTuple):
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int

    @classmethod
    def of(cls, truth: ArrayLike, predicted: ArrayLike) -> "ConfusionMatrix":
        cells = 2 * ~np.asarray(predicted, dtype=bool) + ~np.asarray(truth, dtype=bool)
        return cls(*np.bincount(cells, minlength=4).tolist())

    @property
    def errors(self) -> int:
        return self.false_positives + self.false_negatives

    @property
    def accuracy(self) -> float:
        return _fraction(self.true_positives + self.true_negatives, self.errors)

    @property
    def precision(self) -> float:
        return _fraction(self.true_positives, self.false_positives)

    @property
    def recall(self) -> float:
        return _fraction(self.true_positives, self.false_negatives)

    @property
    def false_alarm_rate(self) -> float:
        return _fraction(self.false_positives, self.true_negatives)

    @property
    def f1(self) -> float:
        return _fraction(2 * self.true_positives, self.errors)

    @property
    def macro_f1(self) -> float:
        return (self.f1 + _fraction(2 * self.true_negatives, self.errors)) / 2

    @property
    def kappa(self) -> float | None:
        """Cohen's, which is undefined if both sides always give the same one answer."""
        yes_yes, no_yes, yes_no, no_no = self
        chance = (yes_yes + no_yes) * (no_yes + no_no) + (yes_yes + yes_no) * (yes_no + no_no)
        return 2 * (yes_yes * no_no - no_yes * yes_no) / chance if chance else None


def auroc(truth: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a positive scores above a negative, with a tie counted as half."""
    return float(placements(truth, scores).mean())


def placements(side: ArrayLike, scores: ArrayLike) -> NDArray[np.float64]:
    """For each row of one side, the share of the other side's rows that it outscores."""
    is_own, values = np.asarray(side, dtype=bool), np.asarray(scores)
    others, own = np.sort(values[~is_own]), values[is_own]
    below = others.searchsorted(own, "left") + others.searchsorted(own, "right")
    return np.asarray(below / (2 * len(others)))


def calibration_error(truth: ArrayLike, scores: ArrayLike, bins: int = 10) -> float:
    """Expected calibration error: the mean gap between score and outcome in equal-width bins."""
    values = np.asarray(scores, dtype=float)
    bin_indices = np.minimum((values * bins).astype(int), bins - 1)
    gaps = np.bincount(bin_indices, weights=values - np.asarray(truth, dtype=float))
    return float(np.abs(gaps).sum() / len(values))


def _fraction(part: int, rest: int) -> float:
    return part / (part + rest) if part else 0.0
