"""95% confidence intervals for proportions."""

import math
from typing import NamedTuple

Z = 1.959964  # the standard normal quantile for 97.5%


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def wilson_interval(count: float, total: float) -> Estimate:
    """A proportion with Wilson's score interval, which stays accurate near 0 and 1."""
    if not total:
        return Estimate(0.0, 0.0, 1.0)
    value, denominator = count / total, total + Z**2
    centre = (count + Z**2 / 2) / denominator
    margin = Z * math.sqrt(count * (1 - value) + Z**2 / 4) / denominator
    low = centre - margin if count else 0.0
    return Estimate(value, low, centre + margin if count < total else 1.0)


def newcombe_interval(later: Estimate, earlier: Estimate) -> Estimate:
    """The difference between two independent proportions, from their Wilson intervals."""
    change = later.value - earlier.value
    below = math.hypot(later.value - later.low, earlier.high - earlier.value)
    above = math.hypot(later.high - later.value, earlier.value - earlier.low)
    return Estimate(change, change - below, change + above)


def widened(estimate: Estimate, other: Estimate) -> Estimate:
    """A proportion's interval with a second, independent source of doubt about the same value."""
    value = estimate.value
    below = math.hypot(value - estimate.low, value - other.low)
    above = math.hypot(estimate.high - value, other.high - value)
    return Estimate(value, max(0, value - below), min(1, value + above))
