import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from biasly.measures.intervals import newcombe_interval, wilson_interval
from biasly.measures.prevalence import Stratum, StratumKey, allocate, estimate_prevalence

ROWS = [900_000, 50_000, 20_000, 12_000, 10_000, 8_000]
EXPECTED_RATES = [0.01, 0.06, 0.17, 0.37, 0.65, 0.9]


def prevalence(strata, **options):
    """The model gives its label to the rows of the last two strata."""
    keyed = {StratumKey(at >= len(strata) - 2, at): one for at, one in enumerate(strata)}
    return estimate_prevalence(keyed, keyed, sum(one.rows for one in strata), **options)


@given(st.integers(0, 500), st.integers(0, 500))
def test_a_shares_interval_is_wilsons(count, others):
    total = count + others + 1
    expected = binomtest(count, total).proportion_ci(method="wilson")
    assert wilson_interval(count, total) == pytest.approx((count / total, *expected), abs=1e-6)


def test_a_difference_matches_newcombes_worked_example():
    found = newcombe_interval(wilson_interval(56, 70), wilson_interval(48, 80))
    assert found == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


@given(st.lists(st.integers(1, 300), min_size=1, max_size=8), st.integers(50, 200))
def test_a_sample_has_its_size_and_misses_no_stratum(rows, size):
    sizes = allocate(rows, np.linspace(0, 1, len(rows)), size)
    assert sum(sizes) == min(size, sum(rows))
    assert all(1 <= drawn <= held for drawn, held in zip(sizes, rows, strict=True))


def test_labelling_every_row_leaves_no_doubt():
    found = prevalence([Stratum(30, 30, 3), Stratum(10, 10, 2), Stratum(10, 10, 10)])
    assert found.share == pytest.approx([15 / 50] * 3)
    assert found.precision == pytest.approx([12 / 20] * 3)
    assert found.recall == pytest.approx([12 / 15] * 3)
    assert found.false_alarm_rate == pytest.approx([8 / 35] * 3)


def test_a_simple_sample_of_many_rows_has_clopper_and_pearsons_interval():
    expected = binomtest(7, 60).proportion_ci(method="exact")
    assert prevalence([Stratum(10**7, 60, 7)]).share == pytest.approx((7 / 60, *expected), abs=3e-3)


def test_rows_with_no_label_in_their_stratum_may_all_be_positive_or_none():
    found = prevalence([Stratum(90, 90, 9), Stratum(5), Stratum(5)])
    assert (*found.share[1:], found.unsampled) == pytest.approx((0.09, 0.19, 10))
    assert found.precision is found.recall is None


@pytest.mark.parametrize("size", [100, 500])
@pytest.mark.parametrize(
    "rates",
    [
        pytest.param(EXPECTED_RATES, id="calibrated"),
        pytest.param([0.0001, 0.002, 0.01, 0.04, 0.1, 0.3], id="rare, so mostly false alarms"),
        pytest.param([0.004, 0, 0, 0, 0, 0], id="all hidden among low scores"),
        pytest.param([0.3] * 6, id="scores that say nothing"),
        pytest.param([0.9, 0.95, 1, 1, 1, 1], id="nearly all"),
    ],
)
def test_the_corrected_interval_covers_the_truth(rates, size):
    random, trials = np.random.default_rng(1), 150
    positives = (np.array(ROWS) * rates).astype(int)
    sizes = allocate(ROWS, EXPECTED_RATES, size)
    estimates = [
        prevalence(list(map(Stratum, ROWS, sizes, found)), draws=400).share
        for found in random.hypergeometric(positives, ROWS - positives, sizes, (trials, 6))
    ]
    values, lows, highs = np.array(estimates).T
    truth = positives.sum() / sum(ROWS)
    assert np.mean((lows <= truth) & (truth <= highs)) >= 0.93
    assert abs(values.mean() - truth) < 4 * values.std() / trials**0.5
    # Nor is it bought with width: a plain random sample's is at most 2 / sqrt(size).
    assert np.mean(highs - lows) < 3 / size**0.5
