"""One label's scores and decisions against the truth."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from biasly.measures.metrics import ConfusionMatrix, auroc


class Evaluation:
    def __init__(self, truth: ArrayLike, scores: ArrayLike, predicted: ArrayLike) -> None:
        self._truth, self._scores = np.asarray(truth, dtype=bool), np.asarray(scores, dtype=float)
        self.confusion = ConfusionMatrix.of(truth, predicted)

    @property
    def auroc(self) -> float:
        return auroc(self._truth, self._scores)

    @cached_property
    def curve(self) -> dict[float, ConfusionMatrix]:
        """The outcome with each score as the threshold, from the lowest."""
        return dict(self._outcomes(np.unique(self._scores)))

    @property
    def average_precision(self) -> float:
        points = list(self.curve.values())
        gains = -np.diff([point.recall for point in points], append=0)
        return float(gains @ [point.precision for point in points])

    def at(self, threshold: float) -> ConfusionMatrix:
        return ConfusionMatrix.of(self._truth, self._scores >= threshold)

    def threshold_for(self, precision: float) -> float | None:
        """Of those that reach it, the one that catches the most, and then the most precise."""
        reaching = [item for item in self.curve.items() if item[1].precision >= precision]
        return (
            max(reaching, key=lambda item: (item[1].true_positives, item[0]))[0]
            if reaching
            else None
        )

    def _outcomes(self, thresholds: ArrayLike) -> Iterator[tuple[float, ConfusionMatrix]]:
        values = np.asarray(thresholds)
        positives, negatives = (np.sort(self._scores[side]) for side in (self._truth, ~self._truth))
        below = positives.searchsorted(values).tolist(), negatives.searchsorted(values).tolist()
        for value, misses, passes in zip(values.tolist(), *below, strict=True):
            yield (
                value,
                ConfusionMatrix(len(positives) - misses, len(negatives) - passes, misses, passes),
            )
