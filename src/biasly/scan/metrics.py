"""An evaluation's metrics as plain data, for JSON, the terminal and a table of the curve."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from biasly.measures.curve import FOLDS, PrecisionRecallCurve
from biasly.measures.intervals import wilson_interval
from biasly.measures.metrics import ConfusionMatrix
from biasly.measures.paired import auroc_difference, metric_differences
from biasly.scan.evaluate import Evaluation, LabelledTable
from biasly.scan.grouping import BLANK, Field
from biasly.scan.scorer import Scorer
from biasly.tables import Column, ColumnType, Layout, Row, write_table
from biasly.tables.formulas import before_defusing

_CONFUSION_KEYS = ("hits", "false_alarms", "misses", "passes")
_CURVE_METRICS = ("precision", "recall", "f1", "false_alarm_rate")
_NEED_UNFLAGGED_ROWS = """recall recall_interval f1 macro_f1 accuracy auroc average_precision
    false_alarm_rate false_alarm_rate_interval misses passes""".split()


def compute_metrics(
    evaluation: Evaluation,
    curve: PrecisionRecallCurve,
    labelled: LabelledTable,
    scorer: Scorer,
    precision: float,
    by: Sequence[Field],
    others: Sequence[tuple[Scorer, Evaluation]],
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
        "labels": list(labelled.labels),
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
        "by": {field.name: _by_group(field, labelled, evaluation) for field in by},
        "compared": [_comparison(*other, evaluation) for other in others],
        "curve": [
            {"threshold": at, **{name: round(getattr(point, name), 4) for name in _CURVE_METRICS}}
            for at, point in curve.points.items()
        ],
    }
    if only_flagged:
        groups = (group for groups in metrics["by"].values() for group in groups)
        outcomes = [metrics, *filter(None, [advice]), *groups, *metrics["compared"]]
        parts = [*outcomes, *(outcome["confusion"] for outcome in outcomes), *metrics["curve"]]
        for part in (*parts, *(other["differences"] for other in metrics["compared"])):
            part.update(dict.fromkeys(part.keys() & _NEED_UNFLAGGED_ROWS))
    return metrics


def _by_group(field: Field, labelled: LabelledTable, found: Evaluation) -> list[dict[str, Any]]:
    """With the largest first. A rate whose denominator is empty is null."""
    members = defaultdict(list)
    for at, row in enumerate(labelled.rows()):
        name = field.value(row.cells, found.languages[at])
        members[before_defusing(name) or BLANK].append((found.truths[at], found.predicted[at]))
    groups = []
    for name, rows in sorted(members.items(), key=lambda group: (-len(group[1]), group[0])):
        matrix = ConfusionMatrix.of(*zip(*rows, strict=True))
        undefined = [rate for rate, (_, total) in _rates(matrix).items() if not total]
        undefined += [f"{rate}_interval" for rate in undefined] + ["f1"] * ("recall" in undefined)
        outcome = _outcome(matrix) | dict.fromkeys(undefined)
        groups.append({"group": name, "rows": len(rows), **outcome})
    return groups


def _comparison(scorer: Scorer, other: Evaluation, first: Evaluation) -> dict[str, Any]:
    differences = metric_differences(first.truths, first.predicted, other.predicted)
    differences["auroc"] = auroc_difference(first.truths, first.scores, other.scores)
    return {
        "model": scorer.folder.id,
        "thresholds": dict(scorer.detector.thresholds),
        **_outcome(other.confusion),
        "auroc": other.auroc,
        "differences": {name: estimate._asdict() for name, estimate in differences.items()},
    }


def write_curve(metrics: Mapping[str, Any], path: Path) -> None:
    points = metrics["curve"]
    layout = Layout(tuple(Column(key, key, ColumnType.FLOAT) for key in points[0]), len(points), 0)
    write_table(path, layout, (Row(0, point) for point in points))


def _notes(labelled: LabelledTable, only_flagged: bool) -> list[str]:
    notes = [*labelled.table.notes, *labelled.caveats()]
    if only_flagged:
        notes.append(
            "Every labelled row was flagged by a scan, so only precision among those can be "
            "measured. For recall, label rows drawn at random from all of your texts."
        )
    return notes


def _rates(confusion: ConfusionMatrix) -> dict[str, tuple[int, int]]:
    """Each rate's count and total."""
    hits, false_alarms, misses, passes = confusion
    return {
        "precision": (hits, hits + false_alarms),
        "recall": (hits, hits + misses),
        "false_alarm_rate": (false_alarms, false_alarms + passes),
    }


def _outcome(confusion: ConfusionMatrix) -> dict[str, Any]:
    outcome: dict[str, Any] = {}
    for name, (count, total) in _rates(confusion).items():
        value, *interval = wilson_interval(count, total)
        outcome |= {name: value, f"{name}_interval": interval}
    counts = dict(zip(_CONFUSION_KEYS, confusion, strict=True))
    return outcome | {"f1": confusion.f1, "confusion": counts}
