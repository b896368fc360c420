"""Estimates prevalence from a stratified sample."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from biasly.measures.intervals import Estimate

_DRAWS = 20_000
_UNIFORM_WEIGHT = 0.25  # so that every stratum is sampled even if the expected rates are wrong


@dataclass(slots=True)
class Stratum:
    rows: int = 0
    labelled: int = 0
    positive: float = 0  # of those labelled. A row that labellers disagree on counts in part.


def allocate(rows: Sequence[int], expected_rates: Sequence[float], size: int) -> list[int]:
    """Each stratum's sample size, mostly by Neyman allocation, which narrows the interval."""
    counts, rates = np.array(rows), np.clip(expected_rates, 0.02, 0.98)
    spread = counts * np.sqrt(rates * (1 - rates))
    weights = _UNIFORM_WEIGHT / len(counts) + (1 - _UNIFORM_WEIGHT) * spread / spread.sum()
    sizes = np.zeros_like(counts)
    for _ in range(min(size, counts.sum())):
        priorities = np.where(sizes < counts, weights / (sizes + 1e-9), -1)
        sizes[priorities.argmax()] += 1
    return list(map(int, sizes))


def estimate_count(strata: Collection[Stratum], draws: int = _DRAWS) -> Estimate:
    """How many rows are positive, with a 95% interval. Each stratum needs a labelled row.

    The usual standard error is zero for a huge stratum whose sample had no positive, just where
    most could hide. So each stratum's unseen rows are drawn from its Clopper-Pearson
    distributions, with one more negative for the low end and one more positive for the high.
    """
    random = np.random.default_rng(0)
    low, high = np.zeros(draws), np.zeros(draws)
    for stratum in strata:
        yes, no = stratum.positive, stratum.labelled - stratum.positive
        unseen = stratum.rows - stratum.labelled
        low += yes + random.binomial(unseen, random.beta(yes, no + 1, draws) if yes else 0)
        high += yes + random.binomial(unseen, random.beta(yes + 1, no, draws) if no else 1)
    value = sum(stratum.rows * stratum.positive / stratum.labelled for stratum in strata)
    ends = float(np.quantile(low, 0.025)), float(np.quantile(high, 0.975))
    return Estimate(value, min(value, ends[0]), max(value, ends[1]))
