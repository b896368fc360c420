"""Chooses where yes begins, on a scale of scores."""

from typing import Literal

import numpy as np

from biasly.adapt.features import Floats
from biasly.measures.metrics import ConfusionMatrix

Objective = Literal["macro_f1", "f1"]


def best_cutoff(
    scores: Floats, chances: Floats, cutoffs: Floats, usual: float, objective: Objective
) -> float:
    """`chances` are those of each text being a yes. A tie goes to the cutoff nearest the usual."""
    nearest_first = cutoffs[np.abs(cutoffs - usual).argsort(kind="stable")]
    order = scores.argsort()
    below = scores[order].searchsorted(nearest_first)
    misses = np.append(0, chances[order].cumsum())[below]
    hits = (chances.sum() - misses).clip(0)
    matrices = np.column_stack([hits, len(scores) - below - hits, misses, below - misses])
    values = [getattr(ConfusionMatrix._make(matrix), objective) for matrix in matrices.tolist()]
    return float(nearest_first[np.round(values, 6).argmax()])
