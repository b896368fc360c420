import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from biasly.measures import paired
from biasly.measures.metrics import ConfusionMatrix


def judged(random, rows):
    """The truth, and the scores of two models whose errors are alike."""
    truth, shared = random.random(rows) < 0.3, random.normal(size=rows)
    return truth, *(skill * truth + shared + random.normal(0, 0.5, rows) for skill in (1.5, 2))


def differences(truth, first, second):
    found = paired.metric_differences(truth, first > 1, second > 1)
    return np.array([*found.values(), paired.auroc_difference(truth, first, second)])


def test_each_difference_is_covered(monkeypatch):
    monkeypatch.setattr(paired, "_DRAWS", 500)
    random = np.random.default_rng(0)
    true = differences(*judged(random, 300_000))[:, 0]
    _, lows, highs = np.array([differences(*judged(random, 200)) for _ in range(200)]).T
    coverage = ((true >= lows.T) & (true <= highs.T)).mean(axis=0)
    assert coverage.min() >= 0.91, coverage
    assert 0.93 <= coverage.mean() <= 0.985, coverage


def test_the_difference_in_auroc_is_that_of_the_two_areas():
    truth, first, second = judged(np.random.default_rng(0), 100)
    expected = roc_auc_score(truth, second.round()) - roc_auc_score(truth, first)
    assert paired.auroc_difference(truth, first, second.round()).value == pytest.approx(expected)


def test_three_rows_do_not_tell_two_models_apart():
    truth = [True] * 20 + [False] * 20
    recall = paired.metric_differences(truth, [False] * 3 + truth[3:], truth)["recall"]
    assert recall.low < 0 < recall.value


def test_kappa_is_cohens():
    _, first, second = judged(np.random.default_rng(0), 100)
    answers = first > 1, second > 1
    assert ConfusionMatrix.of(*answers).kappa == pytest.approx(cohen_kappa_score(*answers))
    assert ConfusionMatrix.of([False], [False]).kappa is None
