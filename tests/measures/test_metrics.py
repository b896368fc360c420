import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from biasly.measures.metrics import ConfusionMatrix, auroc, calibration_error

# Scores on a coarse grid, so that many are tied; and both classes always present.
ROWS = st.lists(
    st.tuples(st.booleans(), st.integers(0, 10).map(lambda n: n / 10)), max_size=40
).map(lambda rows: tuple(zip((True, 0.3), (False, 0.6), *rows, strict=True)))


@given(ROWS)
def test_figures_agree_with_scikit_learn(rows):
    truth, scores = rows
    predicted = [score >= 0.5 for score in scores]
    ours = ConfusionMatrix.of(truth, predicted)
    assert auroc(truth, scores) == pytest.approx(metrics.roc_auc_score(truth, scores))
    assert ours.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert ours.precision == pytest.approx(metrics.precision_score(truth, predicted))
    assert ours.recall == pytest.approx(metrics.recall_score(truth, predicted))
    assert ours.macro_f1 == pytest.approx(metrics.f1_score(truth, predicted, average="macro"))
    specificity = metrics.recall_score(truth, predicted, pos_label=False)
    assert ours.false_alarm_rate == pytest.approx(1 - specificity)


def test_calibration_error_is_the_mean_gap_within_bins():
    assert calibration_error([1, 0, 0, 0], [0.25] * 4) == 0
    assert calibration_error([1, 0, 0, 0], [1, 1, 0.1, 0.1]) == pytest.approx((0.5 + 0.1) / 2)
