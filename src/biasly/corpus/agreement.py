"""How far annotators agree: the Biasly paper's A1, A2 and A3, and who stands apart."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import combinations, product
from typing import Any

import krippendorff
import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import cohen_kappa_score

from biasly.corpus.answers import Answer
from biasly.measures.votes import CONFIDENCES, RACIST_FROM, SCORES, Vote, merge

Ints = NDArray[np.int64]
Pairs = dict[str, dict[str, float | int | None]]

A2_WARNING = (
    "A2 compares pairs that share an annotator, so people who answer at random reach a kappa of "
    "about 0.12 and an alpha of about 0.44. Rely on A1."
)
_ABSENT = -1
_MOST_PLACES = 10  # compared pair by pair
_SURE_FROM, _UNKNOWN = 5, 2
_FEWEST_TO_STAND_APART, _OUTVOTED_TO_STAND_APART = 20, 0.25


def agreement(sentences: Iterable[Sequence[Answer | None]]) -> dict[str, Any]:
    """Annotator 1 is the first of each sentence's answers, and so on. None is a blank."""
    names: dict[str, int] = {}
    flat = array("i")
    for row, answers in enumerate(sentences):
        for place, answer in enumerate(answers):
            if answer:
                flat.extend(
                    (row, place, names.setdefault(answer.annotator, len(names)), *answer.vote)
                )
    rows, places, people, scores, confidences = np.array(flat, np.int64).reshape(-1, 5).T

    def by_place(values: Ints) -> Ints:
        kept = places < _MOST_PLACES
        grid = np.full((places[kept].max(initial=0) + 1, rows.max(initial=0) + 1), _ABSENT)
        grid[places[kept], rows[kept]] = values[kept]
        return grid

    verdicts = np.where(confidences < _SURE_FROM, _UNKNOWN, scores > RACIST_FROM)
    return {
        "A1": _pairs(by_place(scores), "interval"),
        "A2": _pairs(_merged_in_pairs(by_place(scores), by_place(confidences)), "interval"),
        "A3": _pairs(by_place(verdicts), "nominal"),
        "annotators": _annotators(list(names), rows, people, scores, confidences),
        "sentences": int((np.bincount(rows) > 1).sum()),
        "notes": [A2_WARNING],
    }


def _merged_in_pairs(scores: Ints, confidences: Ints) -> Ints:
    """The rounded score of annotators 1 and 2, of 1 and 3, and of 2 and 3."""
    if len(scores) < 3:
        return scores[:0]
    votes = [Vote(*vote) for vote in product(SCORES, CONFIDENCES)]
    merged = np.array([[merge([one, other]).rounded for other in votes] for one in votes])
    codes = np.where(scores == _ABSENT, _ABSENT, scores * len(CONFIDENCES) + confidences)
    return np.array(
        [
            np.where(np.minimum(one, other) == _ABSENT, _ABSENT, merged[one, other])
            for one, other in combinations(codes[:3], 2)
        ]
    )


def _pairs(grid: Ints, distance: Any) -> Pairs:
    figures: Pairs = {}
    for first, second in combinations(range(len(grid)), 2):
        pair = grid[[first, second]]
        pair = pair[:, (pair != _ABSENT).all(axis=0)]
        kappa = alpha = None
        if len(np.unique(pair)) > 1:  # or chance agrees as well as they do, and both are 0/0
            kappa = float(cohen_kappa_score(*pair))
            alpha = float(krippendorff.alpha(pair, level_of_measurement=distance))
        figures[f"{first + 1}-{second + 1}"] = {
            "kappa": kappa,
            "alpha": alpha,
            "sentences": pair.shape[1],
        }
    return figures


def _annotators(
    names: list[str], rows: Ints, people: Ints, scores: Ints, confidences: Ints
) -> list[dict[str, Any]]:
    """The most often outvoted come first."""

    def mean(values: NDArray[Any], counted: NDArray[np.bool_]) -> list[float | None]:
        sums, counts = (np.bincount(people, w, len(names)) for w in (values * counted, counted))
        return [float(total / n) if n else None for total, n in zip(sums, counts, strict=True)]

    biased, every = scores > RACIST_FROM, np.ones(len(rows), bool)
    others = np.bincount(rows)[rows] - 1
    gap = scores - (np.bincount(rows, scores)[rows] - scores) / np.maximum(others, 1)
    others_biased = np.bincount(rows, biased)[rows] - biased
    others_agree = (others > 1) & ((others_biased == 0) | (others_biased == others))
    columns: dict[str, list[Any]] = {
        "name": names,
        "judgements": np.bincount(people, minlength=len(names)).tolist(),
        "mean_score": mean(scores, every),
        "mean_confidence": mean(confidences, every),
        "lean": mean(gap, others > 0),
        "distance": mean(abs(gap), others > 0),
        "outvoted": mean(biased != (others_biased > 0), others_agree),
    }
    tried = np.bincount(people, others_agree, len(names)) >= _FEWEST_TO_STAND_APART
    outvoted = np.array([share or 0 for share in columns["outvoted"]])
    usual = np.median(outvoted[tried]) if tried.any() else 0
    apart = tried & (outvoted >= max(_OUTVOTED_TO_STAND_APART, 2 * usual))
    columns["stands_apart"] = apart.tolist()
    view = [dict(zip(columns, one, strict=True)) for one in zip(*columns.values(), strict=True)]
    return sorted(view, key=lambda one: (-(one["outvoted"] or 0), one["name"]))
