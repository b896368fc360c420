from random import Random

import pytest

from benchmarks import scoring
from benchmarks.phrases import NAMES
from benchmarks.scoring import Evaluator, Target, at_most, stratified_sample
from benchmarks.suites import Suite
from benchmarks.thresholds import choose_threshold
from biasly.lab.augment.word_lists import FIRST_NAMES
from biasly.lab.data.example import Example
from biasly.measures.curve import PrecisionRecallCurve

HATEFUL, HARMLESS = "Women are too emotional to lead.", "The meeting starts at noon."


@pytest.mark.parametrize(
    ("positives", "negatives", "size", "expected"),
    [
        (3, 100, 20, (3, 17)),
        (100, 3, 20, (17, 3)),
        (50, 60, 20, (10, 10)),
        (5, 9, 20, (5, 9)),
        (5, 9, None, (5, 9)),
        (5, 5, None, (5, 5)),
    ],
)
def test_a_stratified_sample_keeps_the_rarer_class(positives, negatives, size, expected):
    sample = stratified_sample([True] * positives, [False] * negatives, size)
    assert (sample.count(True), sample.count(False)) == expected


def test_a_target_judges_the_figure_as_printed():
    assert [Target(94).is_met(figure) for figure in (93.9, 93.96, 95)] == [False, True, True]
    assert [at_most(2).is_met(figure) for figure in (0, 2.04, 2.1)] == [True, True, False]


def test_a_suite_measures_only_its_split(monkeypatch):
    rows = [
        Example(HATEFUL, "test", {"hate": 1.0}),
        Example(HARMLESS, "test", {"hate": 0.0}),
        Example(HARMLESS, "test", {"hate": 0.0}),
        Example(HARMLESS, "test", {"hate": 1.0}),
        Example(HATEFUL, "dev", {"hate": 0.0}),
    ]
    monkeypatch.setattr(scoring, "cached_corpus", lambda _: rows)
    evaluator = Evaluator(None)
    assert Suite("", "rows", "accuracy", "hate").measure(evaluator).percent == 75
    assert Suite("", "rows", "flagged").measure(evaluator).percent == 25
    assert Suite("", "rows", "AUROC", "hate").measure(evaluator).rows == "4, 2 positive"
    assert Suite("", "rows", "AUROC", "spam").measure(evaluator) is None


def test_the_threshold_for_a_rare_attribute_still_holds_texts():
    random = Random(0)
    truth = [True] * 10 + [False] * 990
    scores = [0.6] * 25 + [random.uniform(0, 0.3) for _ in range(975)]
    assert 0.3 <= choose_threshold(PrecisionRecallCurve(truth, scores)) <= 0.6


def test_the_trials_use_no_name_that_training_swaps_in():
    assert not set(NAMES) & set(FIRST_NAMES)
