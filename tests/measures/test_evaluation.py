import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, precision_recall_curve

from biasly.measures.evaluation import Evaluation

ROWS = st.lists(st.tuples(st.booleans(), st.integers(0, 10)), max_size=30)


@given(ROWS, st.sampled_from([0.5, 0.75, 1]))
def test_the_curve_agrees_with_scikit_learn(rows, wanted):
    truth, tenths = np.array([*rows, (True, 5), (False, 5)]).T
    evaluation = Evaluation(truth, tenths / 10, tenths >= 5)
    precision, recall, thresholds = precision_recall_curve(truth, tenths / 10)
    assert list(evaluation.curve) == list(thresholds)
    assert [p.precision for p in evaluation.curve.values()] == pytest.approx(precision[:-1])
    assert [p.recall for p in evaluation.curve.values()] == pytest.approx(recall[:-1])
    assert evaluation.average_precision == pytest.approx(average_precision_score(truth, tenths))

    reaching = recall[:-1][precision[:-1] >= wanted]
    if (threshold := evaluation.threshold_for(wanted)) is None:
        assert not len(reaching)
    else:
        assert evaluation.at(threshold).precision >= wanted
        assert evaluation.at(threshold).recall == pytest.approx(reaching.max())
