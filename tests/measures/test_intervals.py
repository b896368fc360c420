import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from biasly.measures.intervals import newcombe_interval, wilson_interval
from biasly.measures.prevalence import Stratum, allocate, estimate_count

ROWS = [900_000, 50_000, 20_000, 12_000, 10_000, 8_000]
EXPECTED_RATES = [0.01, 0.06, 0.17, 0.37, 0.65, 0.9]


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
    assert estimate_count([Stratum(40, 40, 3), Stratum(10, 10, 10)]) == (13, 13, 13)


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
    random, trials = np.random.default_rng(1), 500
    positives = (np.array(ROWS) * rates).astype(int)
    sizes = allocate(ROWS, EXPECTED_RATES, size)
    estimates = [
        estimate_count(list(map(Stratum, ROWS, sizes, found)), draws=1000)
        for found in random.hypergeometric(positives, ROWS - positives, sizes, (trials, 6))
    ]
    values, lows, highs = np.array(estimates).T
    truth = positives.sum()
    assert np.mean((lows <= truth) & (truth <= highs)) >= 0.94
    assert abs(values.mean() - truth) < 4 * values.std() / trials**0.5
    # Nor is it bought with width: a plain random sample's is at most 2 / sqrt(size).
    assert np.mean(highs - lows) / sum(ROWS) < 3 / size**0.5
