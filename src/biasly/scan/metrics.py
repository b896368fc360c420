"""An evaluation's metrics as plain data, for JSON, the terminal and a table of the curve."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from biasly.measures.curve import FOLDS, PrecisionRecallCurve
from biasly.measures.intervals import wilson_interval
from biasly.measures.metrics import ConfusionMatrix
from biasly.scan.evaluate import Evaluation, LabelledTable
from biasly.scan.sample import ID_KEY
from biasly.scan.scorer import Scorer
from biasly.tables import Column, ColumnType, Layout, Row, write_table

_CONFUSION_KEYS = ("hits", "false_alarms", "misses", "passes")
_CURVE_METRICS = ("precision", "recall", "f1", "false_alarm_rate")
_NEED_UNFLAGGED_ROWS = """recall recall_interval f1 macro_f1 accuracy auroc average_precision
    false_alarm_rate misses passes""".split()


def compute_metrics(
    evaluation: Evaluation,
    curve: PrecisionRecallCurve,
    labelled: LabelledTable,
    scorer: Scorer,
    precision: float,
) -> dict[str, Any]:
    advice: dict[str, Any] | None = None
    if (threshold := curve.threshold_for(precision)) is not None:
        held_out = curve.cross_validate(precision, labelled.text_hashes())
        method = f"{FOLDS}-fold cross-validation"
        advice = {"threshold": threshold, "method": method, **_outcome(held_out)}
    only_flagged = labelled.only_flagged
    metrics: dict[str, Any] = {
        "model": scorer.folder.id,
        "thresholds": dict(scorer.detector.thresholds),
        "label": labelled.label,
        "label_column": labelled.key,
        "rows": len(evaluation.truths),
        "only_flagged": only_flagged,
        "notes": _notes(labelled, only_flagged),
        **_outcome(evaluation.confusion),
        "macro_f1": evaluation.confusion.macro_f1,
        "accuracy": evaluation.confusion.accuracy,
        "auroc": evaluation.auroc,
        "average_precision": curve.average_precision,
        "wanted_precision": precision,
        "at_wanted_precision": advice,
        "curve": [
            {"threshold": at, **{name: round(getattr(point, name), 4) for name in _CURVE_METRICS}}
            for at, point in curve.points.items()
        ],
    }
    if only_flagged:
        outcomes = [metrics, advice] if advice else [metrics]
        for part in (*outcomes, *(outcome["confusion"] for outcome in outcomes), *metrics["curve"]):
            part.update(dict.fromkeys(part.keys() & _NEED_UNFLAGGED_ROWS))
    return metrics


def write_curve(metrics: Mapping[str, Any], path: Path) -> None:
    points = metrics["curve"]
    layout = Layout(tuple(Column(key, key, ColumnType.FLOAT) for key in points[0]), len(points), 0)
    write_table(path, layout, (Row(0, point) for point in points))


def _notes(labelled: LabelledTable, only_flagged: bool) -> list[str]:
    notes = list(labelled.table.notes)
    if unlabelled := labelled.truths.count(None) - labelled.flagged_otherwise:
        notes.append(f"Rows with no label, left out: {unlabelled:,}.")
    if labelled.flagged_otherwise:
        notes.append(f"Rows flagged for another label, left out: {labelled.flagged_otherwise:,}.")
    if only_flagged:
        notes.append(
            "Every labelled row was flagged by a scan, so only precision among those can be "
            "measured. For recall, label rows drawn at random from all of your texts."
        )
    if any(column.key == ID_KEY for column in labelled.table.layout.columns):
        notes.append(
            "A table from `biasly sample` has more than its share of high scores, so these "
            "metrics are not those of the whole scan. For that, use `biasly report --labelled`."
        )
    return notes


def _outcome(confusion: ConfusionMatrix) -> dict[str, Any]:
    true_positives, false_positives, false_negatives, _ = confusion
    return {
        "precision": confusion.precision,
        "precision_interval": wilson_interval(true_positives, true_positives + false_positives)[1:],
        "recall": confusion.recall,
        "recall_interval": wilson_interval(true_positives, true_positives + false_negatives)[1:],
        "f1": confusion.f1,
        "confusion": dict(zip(_CONFUSION_KEYS, confusion, strict=True)),
    }
