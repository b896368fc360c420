import pytest

from biasly.lab.data.example import Example
from biasly.lab.tasks.ordinal import Ordinal
from biasly.measures.votes import Vote, merge

# The Biasly paper's Table 15: scores, confidences and the printed score; then its class.
TABLE = [
    ((4, 5, 4), (3, 10, 10), 4.43, 4),
    ((3, 0, 0), (2, 8, 10), 0.30, 0),
    ((3, 4, 4), (9, 6, 8), 3.61, 4),
    ((0, 0, 0), (1, 10, 10), 0.00, 0),
    ((5, 5, 5), (10, 5, 10), 5.00, 5),
    ((5, 4, 5), (9, 4, 5), 4.77, 5),
    ((4, 5, 5), (6, 10, 8), 4.75, 5),
    ((5, 5, 4), (10, 9, 8), 4.70, 5),
    ((3, 5, 5), (4, 10, 8), 4.63, 5),
    ((0, 0, 0), (10, 10, 10), 0.00, 0),
    ((0, 3, 0), (10, 8, 8), 0.92, 1),
    ((4, 4, 1), (4, 3, 6), 2.61, 3),
    ((3, 2, 2), (5, 8, 5), 2.27, 2),
    ((0, 0, 0), (1, 10, 10), 0.00, 0),
    ((0, 1, 0), (10, 5, 10), 0.2, 0),
    ((5, 5, 5), (7, 10, 7), 5.0, 5),
]


def votes(scores, confidences):
    return tuple(map(Vote, scores, confidences))


@pytest.mark.parametrize(("scores", "confidences", "printed", "rounded"), TABLE)
def test_the_papers_examples(scores, confidences, printed, rounded):
    merged = merge(votes(scores, confidences))
    assert merged.score == pytest.approx(printed, abs=0.01)
    assert (merged.rounded, merged.racist) == (rounded, rounded >= 3)
    assert merged.weight == pytest.approx(sum(confidences) / 30)


def test_a_half_rounds_up_and_no_confidence_weighs_nothing():
    merged = merge(votes((2, 3), (0, 0)))
    assert (merged.score, merged.rounded, merged.racist, merged.weight) == (2.5, 3, True, 0)


@pytest.mark.parametrize(
    ("hard", "shares", "weight"),
    [(False, [0, 6 / 13, 0, 0, 7 / 13, 0], 13 / 30), (True, [0, 0, 0, 1, 0, 0], 1)],
)
def test_soft_and_hard_targets(hard, shares, weight):
    row = Example("", "train", votes=votes((4, 4, 1), (4, 3, 6)))
    targets = Ordinal.from_rows("six", [], {}).targets([row], [{}], hard)
    assert targets.classes[0].tolist() == pytest.approx(shares)
    assert targets.class_weights.item() == pytest.approx(weight)


@pytest.mark.parametrize(
    ("task", "kinds"),
    [("four dropped", [None, 0, 1, 2, 3, None]), ("four merged", [0, 0, 1, 2, 3, 3])],
)
def test_four_classes(task, kinds):
    rows = [Example("", "train", votes=votes([score], [5])) for score in range(6)]
    assert [Ordinal.from_rows(task, rows, {}).class_index(row) for row in rows] == kinds
