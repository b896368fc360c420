"""Inter-annotator agreement: the Biasly paper's A1, A2 and A3, and metrics for each annotator."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import combinations, product
from typing import Any

import krippendorff
import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import cohen_kappa_score

from biasly.corpus.judgement import Judgement
from biasly.measures.votes import CONFIDENCES, RACIST_FROM, SCORES, Vote, merge

Ints = NDArray[np.int64]

_A2_WARNING = (
    "A2 compares pairs that share an annotator, so people who answer at random reach a kappa of "
    "about 0.12 and an alpha of about 0.44. Rely on A1."
)
_MISSING = -1
_MAX_RATERS = 10  # only a sentence's first ten annotators are compared in pairs
_MIN_CONFIDENCE, _UNSURE_CLASS = 5, 2  # for A3
_OUTLIER_MIN_SENTENCES, _OUTLIER_MIN_OUTVOTED = 20, 0.25


def measure_agreement(sentences: Iterable[Sequence[Judgement | None]]) -> dict[str, Any]:
    """Rater 1 is the first judgement of each sentence, and so on. None is a missing judgement."""
    names: dict[str, int] = {}
    flat = array("i")
    for row, judgements in enumerate(sentences):
        for rater, judgement in enumerate(judgements):
            if judgement:
                annotator = names.setdefault(judgement.annotator, len(names))
                flat.extend((row, rater, annotator, *judgement.vote))
    rows, raters, annotators, scores, confidences = np.array(flat, np.int64).reshape(-1, 5).T

    def by_rater(values: Ints) -> Ints:
        kept = raters < _MAX_RATERS
        matrix = np.full((raters[kept].max(initial=0) + 1, rows.max(initial=0) + 1), _MISSING)
        matrix[raters[kept], rows[kept]] = values[kept]
        return matrix  # (raters, sentences)

    classes = np.where(confidences < _MIN_CONFIDENCE, _UNSURE_CLASS, scores > RACIST_FROM)
    return {
        "A1": _pairwise(by_rater(scores), "interval"),
        "A2": _pairwise(_merge_pairs(by_rater(scores), by_rater(confidences)), "interval"),
        "A3": _pairwise(by_rater(classes), "nominal"),
        "annotators": _annotator_metrics(list(names), rows, annotators, scores, confidences),
        "sentences": int((np.bincount(rows) > 1).sum()),
        "notes": [_A2_WARNING],
    }


def _merge_pairs(scores: Ints, confidences: Ints) -> Ints:
    """The rounded, merged scores of raters 1 and 2, of 1 and 3, and of 2 and 3."""
    if len(scores) < 3:
        return scores[:0]
    votes = [Vote(*vote) for vote in product(SCORES, CONFIDENCES)]
    merged = np.array([[merge([first, second]).rounded for second in votes] for first in votes])
    indices = np.where(scores == _MISSING, _MISSING, scores * len(CONFIDENCES) + confidences)
    first, second = indices[[0, 0, 1]], indices[[1, 2, 2]]
    return np.where(np.minimum(first, second) == _MISSING, _MISSING, merged[first, second])


def _pairwise(matrix: Ints, distance: Any) -> dict[str, dict[str, float | None]]:
    metrics = {}
    for first, second in combinations(range(len(matrix)), 2):
        pair = matrix[[first, second]]
        pair = pair[:, (pair != _MISSING).all(axis=0)]
        kappa = alpha = None
        if len(np.unique(pair)) > 1:  # with a single value, both metrics are 0/0
            kappa = float(cohen_kappa_score(*pair))
            alpha = float(krippendorff.alpha(pair, level_of_measurement=distance))
        name = f"{first + 1}-{second + 1}"
        metrics[name] = {"kappa": kappa, "alpha": alpha, "sentences": pair.shape[1]}
    return metrics


def _annotator_metrics(
    names: list[str], rows: Ints, annotators: Ints, scores: Ints, confidences: Ints
) -> list[dict[str, Any]]:
    """Each array has one entry for each judgement. The most often outvoted come first."""

    def mean(values: NDArray[Any], mask: NDArray[np.bool_]) -> list[float | None]:
        sums, counts = (np.bincount(annotators, w, len(names)) for w in (values * mask, mask))
        return [float(total / n) if n else None for total, n in zip(sums, counts, strict=True)]

    biased, everything = scores > RACIST_FROM, np.ones(len(rows), bool)
    others = np.bincount(rows)[rows] - 1
    residual = scores - (np.bincount(rows, scores)[rows] - scores) / np.maximum(others, 1)
    others_biased = np.bincount(rows, biased)[rows] - biased
    others_agree = (others > 1) & ((others_biased == 0) | (others_biased == others))
    columns: dict[str, list[Any]] = {
        "name": names,
        "judgements": np.bincount(annotators, minlength=len(names)).tolist(),
        "mean_score": mean(scores, everything),
        "mean_confidence": mean(confidences, everything),
        "lean": mean(residual, others > 0),
        "distance": mean(abs(residual), others > 0),
        "outvoted": mean(biased != (others_biased > 0), others_agree),
    }
    eligible = np.bincount(annotators, others_agree, len(names)) >= _OUTLIER_MIN_SENTENCES
    outvoted = np.array([share or 0 for share in columns["outvoted"]])
    median = np.median(outvoted[eligible]) if eligible.any() else 0
    is_outlier = eligible & (outvoted >= max(_OUTLIER_MIN_OUTVOTED, 2 * median))
    columns["stands_apart"] = is_outlier.tolist()
    records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return sorted(records, key=lambda record: (-(record["outvoted"] or 0), record["name"]))
