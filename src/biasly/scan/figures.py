"""An evaluation as plain data: for JSON, and for a table of the curve."""

from pathlib import Path
from typing import Any

from biasly.measures.evaluation import Evaluation
from biasly.measures.intervals import wilson_interval
from biasly.measures.metrics import ConfusionMatrix
from biasly.scan.evaluate import Labelled
from biasly.scan.scorer import Scorer
from biasly.tables import Column, Kind, Layout, Row, write_table


def figures_of(
    evaluation: Evaluation, labelled: Labelled, scorer: Scorer, precision: float
) -> dict[str, Any]:
    confusion, threshold = evaluation.confusion, evaluation.threshold_for(precision)
    blanks = [f"Rows with no label, left out: {labelled.unlabelled:,}."] * bool(labelled.unlabelled)
    return {
        "model": scorer.folder.id,
        "thresholds": dict(scorer.detector.thresholds),
        "label": labelled.label,
        "label_column": labelled.key,
        "rows": len(labelled.truths) - labelled.unlabelled,
        "notes": [*labelled.table.notes, *blanks],
        **_outcome(confusion),
        "macro_f1": confusion.macro_f1,
        "accuracy": confusion.accuracy,
        "auroc": evaluation.auroc,
        "average_precision": evaluation.average_precision,
        "wanted_precision": precision,
        "at_wanted_precision": (
            None
            if threshold is None
            else {"threshold": threshold, **_outcome(evaluation.curve[threshold])}
        ),
        "curve": _curve(evaluation),
    }


def write_curve(evaluation: Evaluation, path: Path) -> None:
    points = _curve(evaluation)
    layout = Layout(tuple(Column(key, key, Kind.FLOAT) for key in points[0]), len(points), 0)
    write_table(path, layout, (Row(0, point) for point in points))


def _outcome(confusion: ConfusionMatrix) -> dict[str, Any]:
    hits = confusion.true_positives
    return {
        "precision": confusion.precision,
        "precision_interval": wilson_interval(hits, hits + confusion.false_positives)[1:],
        "recall": confusion.recall,
        "recall_interval": wilson_interval(hits, hits + confusion.false_negatives)[1:],
        "f1": confusion.f1,
        "confusion": dict(
            zip(("hits", "false_alarms", "misses", "passes"), confusion, strict=True)
        ),
    }


def _curve(evaluation: Evaluation) -> list[dict[str, float]]:
    return [
        {
            "threshold": threshold,
            **{
                name: round(getattr(point, name), 4)
                for name in ("precision", "recall", "f1", "false_alarm_rate")
            },
        }
        for threshold, point in evaluation.curve.items()
    ]
