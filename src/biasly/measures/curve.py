"""Precision and recall at every threshold, and choosing a threshold from them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from biasly.measures.metrics import ConfusionMatrix

FOLDS = 5


class PrecisionRecallCurve:
    def __init__(self, truth: ArrayLike, scores: ArrayLike) -> None:
        self._truth, self._scores = np.asarray(truth, dtype=bool), np.asarray(scores, dtype=float)
        thresholds = np.unique(self._scores)
        positives, negatives = (np.sort(self._scores[side]) for side in (self._truth, ~self._truth))
        below = positives.searchsorted(thresholds), negatives.searchsorted(thresholds)
        matrices = np.column_stack([len(positives) - below[0], len(negatives) - below[1], *below])
        # The outcome with each distinct score as the threshold, from the lowest.
        self.points: dict[float, ConfusionMatrix] = dict(
            zip(thresholds.tolist(), map(ConfusionMatrix._make, matrices.tolist()), strict=True)
        )

    @property
    def average_precision(self) -> float:
        gains = -np.diff([point.recall for point in self.points.values()], append=0)
        return float(gains @ [point.precision for point in self.points.values()])

    def at(self, threshold: float) -> ConfusionMatrix:
        return ConfusionMatrix.of(self._truth, self._scores >= threshold)

    def threshold_for(self, precision: float) -> float | None:
        """The highest threshold that has the best recall among those that reach the precision."""
        reaching = [at for at, point in self.points.items() if point.precision >= precision]
        return max(reaching, key=lambda at: (self.points[at].true_positives, at), default=None)

    def cross_validate(self, precision: float, groups: Sequence[int]) -> ConfusionMatrix:
        """The outcome when each fold is judged at the threshold that the other folds choose."""
        folds = stratified_group_folds(self._truth, groups)
        predicted = np.zeros_like(self._truth)
        for held_out in (folds == fold for fold in range(FOLDS)):
            rest = PrecisionRecallCurve(self._truth[~held_out], self._scores[~held_out])
            if (threshold := rest.threshold_for(precision)) is not None:
                predicted[held_out] = self._scores[held_out] >= threshold
        return ConfusionMatrix.of(self._truth, predicted)


def stratified_group_folds(truth: ArrayLike, groups: Sequence[int]) -> NDArray[np.intp]:
    """Each row's fold. Groups are hashes, so their order is a shuffle that ignores row order."""
    _, group_of_row = np.unique(groups, return_inverse=True)
    has_positive = np.bincount(group_of_row, weights=truth) > 0
    ranks = np.argsort(has_positive, kind="stable").argsort()
    return ranks[group_of_row] % FOLDS
