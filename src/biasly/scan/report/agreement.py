"""How far the coders of a sample agree."""

from itertools import combinations
from typing import NamedTuple

import krippendorff
import numpy as np

from biasly.measures.metrics import ConfusionMatrix
from biasly.scan.labelled_sample import LabelledSample


class CoderPair(NamedTuple):
    first: str
    second: str
    rows: int  # that both labelled
    agreed: float
    kappa: float | None


class Agreement(NamedTuple):
    rows: int  # with several labels
    alpha: float | None  # None if every label is the same, which leaves it undefined
    pairs: list[CoderPair]


def measure_agreement(sample: LabelledSample) -> Agreement | None:
    shared = [answers for answers in sample.answers.values() if len(answers) > 1]
    if not shared:
        return None
    pairs = []
    for first, second in combinations(sample.coders, 2):
        if both := [(row[first], row[second]) for row in shared if first in row and second in row]:
            matrix = ConfusionMatrix.of(*np.array(both).T)
            pairs.append(CoderPair(first, second, len(both), matrix.accuracy, matrix.kappa))
    votes = np.array([np.bincount(list(row.values()), minlength=2) for row in shared])
    alpha = None
    if votes.sum(axis=0).all():
        alpha = float(krippendorff.alpha(value_counts=votes, level_of_measurement="nominal"))
    return Agreement(len(shared), alpha, pairs)
