"""Estimates prevalence, and a model's error rates, from a stratified sample."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from biasly.measures.intervals import Estimate

_DRAWS = 20_000
_UNIFORM_WEIGHT = 0.25  # so that every stratum is sampled even if the expected rates are wrong
_EQUAL_WEIGHT = 2 / 3  # of a sample within groups. The rest follows their sizes, for the total.

Floats = NDArray[np.float64]


class StratumKey(NamedTuple):
    has_label: bool  # from the model
    band: int  # of the score
    group: tuple[int, ...] = ()  # if the sample was drawn within groups


@dataclass(slots=True)
class Stratum:
    rows: int = 0
    labelled: int = 0
    positive: float = 0  # of those labelled. A row that labellers disagree on counts in part.

    @property
    def weight(self) -> float:
        """How many unlabelled rows each labelled one stands for."""
        return self.rows / self.labelled - 1


Strata = Mapping[StratumKey, Stratum]


class Prevalence(NamedTuple):
    """What people's labels say of some rows. A share of no rows is None."""

    share: Estimate
    precision: Estimate | None
    among_others: Estimate | None  # the share among rows that the model does not label
    recall: Estimate | None
    false_alarm_rate: Estimate | None
    unsampled: int  # rows for which no labelled row can stand


def allocate(rows: Sequence[int], expected_rates: Sequence[float], size: int) -> list[int]:
    """Each stratum's sample size, mostly by Neyman allocation, which narrows the interval."""
    counts, rates = np.array(rows), np.clip(expected_rates, 0.02, 0.98)
    return _apportion(counts, counts * np.sqrt(rates * (1 - rates)), _UNIFORM_WEIGHT, size)


def allocate_groups(rows: Sequence[int], size: int) -> list[int]:
    """Each group's sample size. They are mostly equal, which is best for comparing them."""
    return _apportion(np.array(rows), np.array(rows, float), _EQUAL_WEIGHT, size)


def _apportion(counts: NDArray[np.int64], claims: Floats, evenly: float, size: int) -> list[int]:
    weights = evenly / len(counts) + (1 - evenly) * claims / claims.sum()
    sizes = np.zeros_like(counts)
    for _ in range(min(size, int(counts.sum()))):
        priorities = np.where(sizes < counts, weights / (sizes + 1e-9), -1)
        sizes[priorities.argmax()] += 1
    return list(map(int, sizes))


class _Positives(NamedTuple):
    """How many of some rows are positive: an estimate, and draws for each end of its interval."""

    rows: int
    value: float
    low: Floats
    high: Floats
    unsampled: int = 0

    def negatives(self) -> "_Positives":
        rows = self.rows
        return _Positives(rows, rows - self.value, rows - self.high, rows - self.low)


def estimate_prevalence(part: Strata, whole: Strata, rows: int, draws: int = _DRAWS) -> Prevalence:
    """For any part of the rows that were sampled. Those of its rows in no stratum are negative."""
    random = np.random.default_rng(0)
    hits, misses = (
        _positives({k: s for k, s in part.items() if k.has_label == side}, whole, random, draws)
        for side in (True, False)
    )
    misses = misses._replace(rows=rows - hits.rows)
    total = _Positives(
        rows, hits.value + misses.value, hits.low + misses.low, hits.high + misses.high
    )
    found = Prevalence(
        share=_fraction(total, total.negatives()) or Estimate(0, 0, 1),
        precision=_fraction(hits, hits.negatives()),
        among_others=_fraction(misses, misses.negatives()),
        recall=_fraction(hits, misses),
        false_alarm_rate=_fraction(hits.negatives(), misses.negatives()),
        unsampled=hits.unsampled + misses.unsampled,
    )
    if 0 < hits.rows == hits.unsampled:  # no label says how often the model is right
        return found._replace(precision=None, recall=None, false_alarm_rate=None)
    return found


def _positives(part: Strata, whole: Strata, random: np.random.Generator, draws: int) -> _Positives:
    """The usual standard error is zero for a huge stratum whose sample had no positive, just where
    most could hide. So the unlabelled rows' rate is drawn from weighted Clopper-Pearson
    distributions: each end has one more label against it, with the largest weight.
    """
    bands: defaultdict[int, list[tuple[Stratum, float]]] = defaultdict(list)
    unsampled: defaultdict[StratumKey, int] = defaultdict(int)
    for key, stratum in sorted(part.items()):
        if not whole[key].labelled:
            unsampled[key._replace(group=())] += stratum.rows
        elif whole[key].weight:
            bands[key.band].append((stratum, whole[key].weight))
    # For each stratum: its positives, its negatives, and the weight of each.
    weighted: list[tuple[float, float, float]] = []
    for band, strata in bands.items():
        unseen = sum(stratum.rows - stratum.labelled for stratum, _ in strata)
        if mass := sum(stratum.labelled * weight for stratum, weight in strata):
            # The weights are scaled to the part's own number of rows in this band.
            weighted += [
                (s.positive, s.labelled - s.positive, min(weight / mass, 1) * unseen)
                for s, weight in strata
            ]
        else:
            unsampled[StratumKey(next(iter(part)).has_label, band)] += unseen

    known, blind = sum(stratum.positive for stratum in part.values()), sum(unsampled.values())
    value = known + sum(count * band_rate(whole, key) for key, count in unsampled.items())
    low, high = np.full(draws, known, float), np.full(draws, known + blind, float)
    yes, no, weights = np.array(weighted).reshape(-1, 3).T
    if unseen := round((yes + no) @ weights):
        positive, negative = (_weighted_sum(side, weights, random, draws) for side in (yes, no))
        extra = weights.max() * random.exponential(size=draws)
        low += random.binomial(unseen, positive / (positive + extra + negative))
        high += random.binomial(unseen, (positive + extra) / (positive + extra + negative))
        value += float(yes @ weights)
    return _Positives(sum(stratum.rows for stratum in part.values()), value, low, high, blind)


def band_rate(whole: Strata, like: StratumKey) -> float:
    """The share of positives among the labelled rows of a band, or else what the model says."""
    strata = [s for key, s in whole.items() if key._replace(group=like.group) == like]
    labelled = sum(stratum.labelled for stratum in strata)
    return sum(s.positive for s in strata) / labelled if labelled else float(like.has_label)


def _weighted_sum(
    counts: Floats, weights: Floats, random: np.random.Generator, draws: int
) -> Floats:
    """Draws from the gamma distribution with the mean and variance of a sum of weighted counts."""
    mean, variance = counts @ weights, counts @ weights**2
    return random.gamma(mean**2 / variance, variance / mean, draws) if mean else np.zeros(draws)


def _fraction(part: _Positives, rest: _Positives) -> Estimate | None:
    if part.value + rest.value < 1e-6:
        return None
    value = part.value / (part.value + rest.value)
    lowest = part.low / np.maximum(part.low + rest.high, 1e-9)
    highest = 1 - rest.low / np.maximum(part.high + rest.low, 1e-9)
    low, high = float(np.quantile(lowest, 0.025)), float(np.quantile(highest, 0.975))
    return Estimate(value, min(value, low), max(value, high))
