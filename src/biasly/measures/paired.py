"""95% intervals for the difference between two classifiers that judged the same rows."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from biasly.measures.intervals import Estimate, Z
from biasly.measures.metrics import ConfusionMatrix, placements

_DRAWS = 20_000

Floats = NDArray[np.float64]


def metric_differences(
    truth: ArrayLike, first: ArrayLike, second: ArrayLike
) -> dict[str, Estimate]:
    """The second's metrics less the first's, by a Bayesian bootstrap of the rows."""
    truths, firsts, seconds = (np.asarray(column, dtype=bool) for column in (truth, first, second))
    counts = np.bincount(4 * truths + 2 * firsts + seconds, minlength=8).reshape(2, 2, 2)
    # One more row of each kind of disagreement, or three lucky rows would pass for a difference.
    prior = 1 - np.eye(2)
    draws = np.random.default_rng(0).gamma(counts + prior, size=(_DRAWS, 2, 2, 2))
    before, after = _metrics(draws.sum(axis=3)), _metrics(draws.sum(axis=2))
    observed = ConfusionMatrix.of(truths, firsts), ConfusionMatrix.of(truths, seconds)
    differences = {}
    for name in before:
        value = getattr(observed[1], name) - getattr(observed[0], name)
        low, high = np.quantile(after[name] - before[name], (0.025, 0.975)).tolist()
        differences[name] = Estimate(value, min(value, low), max(value, high))
    return differences


def _metrics(matrices: Floats) -> dict[str, Floats]:
    """Of (draws, truth, prediction)."""
    passes, false_alarms, misses, hits = matrices.reshape(-1, 4).T
    return {
        "precision": hits / (hits + false_alarms),
        "recall": hits / (hits + misses),
        "f1": 2 * hits / (2 * hits + false_alarms + misses),
        "false_alarm_rate": false_alarms / (false_alarms + passes),
    }


def auroc_difference(truth: ArrayLike, first: ArrayLike, second: ArrayLike) -> Estimate:
    """The second's AUROC less the first's, with DeLong's interval."""
    positive = np.asarray(truth, dtype=bool)
    gains, losses = (
        placements(side, second) - placements(side, first) for side in (positive, ~positive)
    )
    value = float(gains.mean())
    if min(len(gains), len(losses)) < 2:
        return Estimate(value, -1, 1)
    margin = Z * float(gains.var(ddof=1) / len(gains) + losses.var(ddof=1) / len(losses)) ** 0.5
    return Estimate(value, max(-1, value - margin), min(1, value + margin))
