import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, precision_recall_curve

from biasly.measures.curve import FOLDS, PrecisionRecallCurve, stratified_group_folds

ROWS = st.lists(st.tuples(st.booleans(), st.integers(0, 10)), max_size=30)


@given(ROWS, st.sampled_from([0.5, 0.75, 1]))
def test_the_curve_agrees_with_scikit_learn(rows, wanted):
    truth, tenths = np.array([*rows, (True, 5), (False, 5)]).T
    curve = PrecisionRecallCurve(truth, tenths / 10)
    precision, recall, thresholds = precision_recall_curve(truth, tenths / 10)
    assert list(curve.points) == list(thresholds)
    assert [p.precision for p in curve.points.values()] == pytest.approx(precision[:-1])
    assert [p.recall for p in curve.points.values()] == pytest.approx(recall[:-1])
    assert curve.average_precision == pytest.approx(average_precision_score(truth, tenths))

    reaching = recall[:-1][precision[:-1] >= wanted]
    if (threshold := curve.threshold_for(wanted)) is None:
        assert not len(reaching)
    else:
        assert curve.at(threshold).precision >= wanted
        assert curve.at(threshold).recall == pytest.approx(reaching.max())


def test_cross_validation_does_not_flatter_scores_that_say_nothing():
    random = np.random.default_rng(0)
    chosen_on, held_out = np.zeros(4), np.zeros(4)
    for _ in range(200):
        # Every row comes three times, which would leak if its copies were in different folds.
        truth, scores = np.tile(random.random(30) < 0.5, 3), np.tile(random.random(30), 3)
        curve = PrecisionRecallCurve(truth, scores)
        if (threshold := curve.threshold_for(0.9)) is not None:
            chosen_on += curve.at(threshold)
        held_out += curve.cross_validate(0.9, [*range(30)] * 3)
    assert chosen_on[0] / chosen_on[:2].sum() >= 0.9
    assert held_out[0] / held_out[:2].sum() == pytest.approx(0.5, abs=0.1)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 20)), min_size=1))
def test_folds_keep_a_group_together_and_spread_the_positives(rows):
    truth, groups = np.array(rows).T
    folds = stratified_group_folds(truth, groups)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    positive_groups = [len(set(groups[(folds == fold) & (truth == 1)])) for fold in range(FOLDS)]
    assert max(positive_groups) - min(positive_groups) <= 1
