"""Simulates scans whose truth is known, to see how often a report's intervals hold it.

For a closer look: TRIALS=1000 pytest -s tests/scan/test_coverage.py
"""

import os
from collections import Counter, defaultdict
from functools import partial

import numpy as np
import pytest

from biasly.measures.prevalence import StratumKey, allocate, allocate_groups, estimate_prevalence
from biasly.scan.report import estimates
from biasly.scan.report.aggregates import Cell, Count
from biasly.scan.report.estimates import Difference, Estimator

TRIALS = int(os.environ.get("TRIALS", "100"))
LEAST = 0.95 - 2 * (0.05 * 0.95 / TRIALS) ** 0.5
RATES, ROWS, THREADS = (0.28, 0.08), (1200, 2800), 40
# The chances of each band of the score, of which the last two have the label: for a harmless row,
# and for hate in each source. The model misses most of the first source's hate.
HARMLESS = [0.7, 0.17, 0.08, 0.03, 0.02]
HATEFUL = [0.3, 0.2, 0.2, 0.15, 0.15], [0.1, 0.1, 0.1, 0.2, 0.5]
FLAG_RATES = [p * sum(h[3:]) + (1 - p) * 0.05 for p, h in zip(RATES, HATEFUL, strict=True)]


@pytest.fixture(autouse=True)
def _fewer_draws(monkeypatch):
    monkeypatch.setattr(estimates, "estimate_prevalence", partial(estimate_prevalence, draws=500))


def simulate(random, correlation):
    """Each row's source, thread, truth and band. Some threads are far longer than others."""
    parts = []
    for source, (rate, rows) in enumerate(zip(RATES, ROWS, strict=True)):
        lengths, spread = random.lognormal(0, 0.8, THREADS), 1 / correlation - 1
        thread = random.choice(THREADS, rows, p=lengths / lengths.sum())
        hate = (
            random.random(rows) < random.beta(rate * spread, (1 - rate) * spread, THREADS)[thread]
        )
        bands = (random.choice(5, rows, p=chances) for chances in (HATEFUL[source], HARMLESS))
        parts.append(
            [np.full(rows, source), thread + source * THREADS, hate, np.where(hate, *bands)]
        )
    return np.concatenate(parts, axis=1)


def draw(random, group, band, size):
    """Whether each row is labelled, when a sample is drawn as `biasly sample` draws it."""
    labelled = np.zeros(len(band), bool)
    for number, share in enumerate(allocate_groups(np.bincount(group), size)):
        members = [np.flatnonzero((group == number) & (band == at)) for at in range(5)]
        sizes = allocate(list(map(len, members)), [0.01, 0.06, 0.3, 0.65, 0.9], share)
        for rows, drawn in zip(members, sizes, strict=True):
            labelled[random.choice(rows, drawn, replace=False)] = True
    return labelled


def count(rows):
    """`rows` holds each one's sampling group, thread, truth, band and whether it is labelled."""

    def cell(group, thread, band):
        return Cell(StratumKey(band >= 3, band, (group,)), thread)

    sizes = Counter(zip(*rows[[0, 1, 3]].tolist(), strict=True))
    cells = Counter({cell(*key): size for key, size in sizes.items()})
    labels = [(cell(g, t, b), hate) for g, t, hate, b, _ in rows.T[rows[4] == 1].tolist()]
    return Count(rows.shape[1], int((rows[3] >= 3).sum()), 0, cells, labels)


def coverage(trial):
    """`trial` yields a name, an interval and the truth. Gives each name's coverage and width."""
    random, results = np.random.default_rng(0), defaultdict(list)
    for _ in range(TRIALS):
        for name, (_, low, high), truth in trial(random):
            results[name].append((low <= truth <= high, high - low))
    found = {name: np.mean(pairs, axis=0) for name, pairs in results.items()}
    print(
        "",
        *(f"{name}: {held:.1%}, {width:.1%} wide" for name, (held, width) in found.items()),
        sep="\n",
    )
    return found


@pytest.mark.parametrize("within_sources", [False, True])
def test_corrected_shares_rates_and_differences_are_covered(within_sources):
    def trial(random):
        source, _, hate, band = simulate(random, 1e-6)
        group = source * within_sources
        rows = np.array([group, 0 * source, hate, band, draw(random, group, band, 300)])
        # The later period has mostly the first source's rows, so it cuts across the strata.
        is_late = random.random(len(source)) < np.where(source, 0.1, 0.6)
        parts = {"first": source == 0, "second": source == 1, "late": is_late}
        estimator = Estimator(count(rows), corrects=True, is_clustered=False)
        first, second, late = estimator.groups({k: count(rows[:, at]) for k, at in parts.items()})
        for one in (first, second, late):
            if one.corrected:
                yield one.name, one.share, hate[parts[one.name]].mean()
        if (difference := Difference.of(first, second)).is_corrected:
            yield "difference", difference.estimate, RATES[0] - RATES[1]
        overall = estimator.overall()
        yield "overall", overall.share, hate.mean()
        yield "precision", overall.precision, hate[band >= 3].mean()
        yield "recall", overall.recall, (band[hate == 1] >= 3).mean()

    found = coverage(trial)
    assert len(found) == 7
    assert all(held >= LEAST for held, _ in found.values()), found
    assert found["overall"][1] < 0.12
    assert found["difference"][1] < 0.3


def test_clustered_intervals_cover_where_plain_ones_do_not():
    def trial(random):
        source, thread, hate, band = simulate(random, 0.3)
        rows = np.array([source, thread, hate, band, draw(random, source, band, 400)])
        parts = {str(number): count(rows[:, source == number]) for number in (0, 1)}
        total = Count.sum(parts.values())
        for kind in ("plain", "clustered"):
            estimator = Estimator(total, corrects=True, is_clustered=kind == "clustered")
            first, second = estimator.groups(parts)
            yield f"{kind} flag rate", second.flag_rate, FLAG_RATES[1]
            yield f"{kind} share", first.share, RATES[0]
            yield f"{kind} difference", Difference.of(first, second).estimate, RATES[0] - RATES[1]
            rates = (type(one)(one.name, one.count, one.flag_rate) for one in (first, second))
            yield (
                f"{kind} flag difference",
                Difference.of(*rates).estimate,
                np.subtract(*FLAG_RATES),
            )

    found = coverage(trial)
    assert found["plain flag rate"][0] < 0.8
    assert all(held >= LEAST - 0.02 for name, (held, _) in found.items() if "clus" in name), found
    assert found["clustered difference"][1] < 0.4
