"""95% confidence intervals for shares."""

import math
from typing import NamedTuple

_Z = 1.959964


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def share(count: int, total: int) -> Estimate:
    """Wilson's interval, which holds up near 0 and 1."""
    if not total:
        return Estimate(0.0, 0.0, 1.0)
    value, padded = count / total, total + _Z**2
    centre = (count + _Z**2 / 2) / padded
    reach = _Z * math.sqrt(count * (1 - value) + _Z**2 / 4) / padded
    low = centre - reach if count else 0.0
    return Estimate(value, low, centre + reach if count < total else 1.0)


def difference(later: Estimate, earlier: Estimate) -> Estimate:
    """Newcombe's interval, for two independent shares."""
    change = later.value - earlier.value
    below = math.hypot(later.value - later.low, earlier.high - earlier.value)
    above = math.hypot(later.high - later.value, earlier.value - earlier.low)
    return Estimate(change, change - below, change + above)
