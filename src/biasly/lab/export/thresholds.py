"""Chooses each label's threshold on development splits, and measures its errors there."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from biasly.detect.labels import FLAGGING_LABELS, Label
from biasly.detect.verdict import Scores
from biasly.errors import BiaslyError
from biasly.lab.export.dev_sets import Judges
from biasly.measures.metrics import ConfusionMatrix, calibration_error

Scored = Mapping[str, Sequence[Scores]]  # by corpus, in the order of its rows

# Coarse on purpose: a finer grid would fit the noise of a few thousand rows.
# Of equally good ones, as a small split gives, the first is taken: the nearest to a half.
_CANDIDATES = sorted((step / 20 for step in range(2, 20)), key=lambda value: abs(value - 0.5))


def choose_thresholds(judges: Judges, scored: Scored) -> dict[Label, float]:
    """The best mean macro F1 over a label's corpora, within the caps on harmless text."""
    thresholds: dict[Label, float] = {}
    for label in sorted(judges.by_label, key=lambda label: label != "hate"):
        allowed = _CANDIDATES
        if label in FLAGGING_LABELS:
            # Racism and sexism stay at or above hate, so that hate's score alone decides a flag.
            allowed = [
                threshold
                for threshold in allowed
                if threshold >= thresholds.get("hate", 0)
                and _within_caps(judges, scored, label, threshold)
            ]
        if not allowed:
            raise BiaslyError(
                f"No {label} threshold keeps within export.max_flagged. Train on, or raise a cap."
            )
        pairs = [_known(judges, scored, name, label) for name in judges.by_label[label]]
        # By its rarer class, so that a corpus with a handful of positives cannot tip the choice.
        weights = [min(truth.sum(), (~truth).sum()) for truth, _ in pairs]
        merits = [
            fmean(
                (ConfusionMatrix.of(truth, scores >= at).macro_f1 for truth, scores in pairs),
                weights,
            )
            for at in allowed
        ]
        thresholds[label] = allowed[int(np.argmax(merits))]
    return {label: thresholds[label] for label in judges.by_label}


def error_rates(
    judges: Judges, scored: Scored, thresholds: Mapping[Label, float]
) -> dict[Label, dict[str, Any]]:
    rates: dict[Label, dict[str, Any]] = {}
    for label, names in judges.by_label.items():
        pairs = [_known(judges, scored, name, label) for name in names]
        truth, scores = map(np.concatenate, zip(*pairs, strict=True))
        if not len(truth):
            continue
        confusion = ConfusionMatrix.of(truth, scores >= thresholds[label])
        rates[label] = {
            "precision": round(confusion.precision, 4),
            "recall": round(confusion.recall, 4),
            "false_alarm_rate": round(confusion.false_alarm_rate, 4),
            "calibration_error": round(calibration_error(truth, scores), 4),
            "rows": len(truth),
            "corpora": list(names),
        }
    return rates


def _within_caps(judges: Judges, scored: Scored, label: Label, threshold: float) -> bool:
    return all(
        fmean((scores[label] or 0) >= threshold for scores in scored[name]) <= cap
        for name, cap in judges.max_flagged.items()
    )


def _known(
    judges: Judges, scored: Scored, name: str, label: Label
) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """Truth and score, for the rows of one corpus that have the label."""
    shares = np.array([getattr(row, label) for row in judges.corpora[name]], dtype=float)
    scores = np.array([scores[label] for scores in scored[name]], dtype=float)
    known = ~np.isnan(shares)
    return shares[known] >= 0.5, scores[known]
