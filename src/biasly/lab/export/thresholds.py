"""Chooses each label's threshold on development rows, and measures its errors on other rows."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from biasly.detect.labels import DEFAULT_FLAG_ON, Label
from biasly.detect.verdict import Scores
from biasly.errors import BiaslyError
from biasly.lab.config.experiment import ExportConfig
from biasly.lab.data.example import Example, annotated
from biasly.lab.data.splits import Corpora
from biasly.lab.export.dev_sets import DevSets
from biasly.lab.tasks.base import Parents
from biasly.measures.metrics import ConfusionMatrix, calibration_error

ScoresByCorpus = Mapping[str, Sequence[Scores]]  # in the order of each corpus's rows

# The grid is coarse, because a finer one would fit the noise of a few thousand rows.
# A tie, which a small split often gives, goes to the threshold nearest to a half.
_CANDIDATES = sorted((step / 20 for step in range(2, 20)), key=lambda value: abs(value - 0.5))


def choose_thresholds(
    dev: DevSets, scored: ScoresByCorpus, parents: Parents, config: ExportConfig
) -> dict[Label, float]:
    """The best mean macro F1 over a label's corpora, within `max_flagged` and `min_precision`."""
    thresholds: dict[Label, float] = {}
    for label in sorted(dev.by_label, key=lambda label: bool(parents[label])):
        root = parents[label] or label
        allowed = _candidates(label, root, thresholds.get(root, 0), scored)
        for name, cap in config.max_flagged.items() if root in DEFAULT_FLAG_ON else ():
            harmless = np.array([scores[label] for scores in scored[name]])
            allowed = [at for at in allowed if (harmless >= at).mean() <= cap]
        if not allowed:
            raise BiaslyError(
                f"No {label} threshold keeps within export.max_flagged. Train on, or raise a cap."
            )
        pairs = [_labelled(dev.corpora[name], scored[name], label) for name in dev.by_label[label]]
        if wanted := config.min_precision.get(label):
            truth, scores = map(np.concatenate, zip(*pairs, strict=True))
            precision = {at: ConfusionMatrix.of(truth, scores >= at).precision for at in allowed}
            reachable = min(wanted, max(precision.values()))
            allowed = [at for at in allowed if precision[at] >= reachable]
        # A corpus weighs as much as its rarer class, so a few positives cannot tip the choice.
        weights = [min(truth.sum(), (~truth).sum()) for truth, _ in pairs]
        f1 = [[ConfusionMatrix.of(truth, p >= at).macro_f1 for truth, p in pairs] for at in allowed]
        thresholds[label] = allowed[int(np.argmax([fmean(each, weights) for each in f1]))]
    return {label: thresholds[label] for label in dev.by_label}


def _candidates(label: Label, root: Label, floor: float, scored: ScoresByCorpus) -> list[float]:
    """The thresholds at which a child sets its parent only in rows that reach the parent's own.

    For a parent that flags, that must hold for any text, so the child's is no lower than `floor`.
    """
    if root in DEFAULT_FLAG_ON or not floor:
        return [at for at in _CANDIDATES if at >= floor]
    pairs = np.array([(one[label], one[root]) for rows in scored.values() for one in rows], float)
    highest = pairs[pairs[:, 1] < floor, 0].max(initial=0)
    return [at for at in _CANDIDATES if at > highest]


def error_rates(
    dev: DevSets, test: Corpora, scored: ScoresByCorpus, thresholds: Mapping[Label, float]
) -> dict[Label, dict[str, Any]]:
    """Each label's errors on the test rows of the corpora that set its threshold."""
    rates: dict[Label, dict[str, Any]] = {}
    for label, names in dev.by_label.items():
        pairs = [_labelled(test.get(name, ()), scored.get(name, ()), label) for name in names]
        truth, scores = map(np.concatenate, zip(*pairs, strict=True))
        if len(truth):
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


def _labelled(
    rows: Sequence[Example], scores: Sequence[Scores], label: Label
) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """The truth and the score of each row that is annotated for the label."""
    known, truth = annotated(rows, label)
    return truth, np.array([one[label] for one in scores], float)[known]
