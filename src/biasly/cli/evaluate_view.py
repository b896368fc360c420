"""Shows an evaluation's progress and metrics in the terminal."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rich.progress import track

from biasly.cli.terminal import console
from biasly.detect.batcher import Result
from biasly.measures.curve import PrecisionRecallCurve
from biasly.scan.evaluate import thresholds_with
from biasly.scan.scorer import Scorer

_HEADINGS = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "macro_f1": "Macro F1",
    "auroc": "AUROC",
}
_NAMES = {**_HEADINGS, "false_alarm_rate": "False alarms"}
_GROUP_RATES = ("precision", "recall", "false_alarm_rate")
_GROUPS_SHOWN, _NAME_WIDTH = 30, 32


def show_progress(results: Iterable[Result], total: int) -> Iterable[Result]:
    display, quiet = console(stderr=True), not sys.stderr.isatty()
    return track(results, "Scoring", total, console=display, transient=True, disable=quiet)


def describe(
    metrics: Mapping[str, Any], curve: PrecisionRecallCurve, scorer: Scorer
) -> Iterator[str]:
    label, only_flagged = metrics["label"], metrics["only_flagged"]
    thresholds = " and ".join(str(metrics["thresholds"][one]) for one in metrics["labels"])
    yield (
        f"{label.capitalize()}, by the model {metrics['model']} at "
        f'{thresholds}, against "{metrics["label_column"]}" in '
        f"{metrics['rows']:,} rows."
    )
    yield from (f"Note: {note}" for note in metrics["notes"])
    yield ""
    yield from _metric_lines(metrics, _HEADINGS)
    yield ""
    counts = ["-" if count is None else f"{count:,}" for count in metrics["confusion"].values()]
    yield _table_row("", "Model: yes", "Model: no")
    yield _table_row("You: yes", counts[0], counts[2])
    yield _table_row("You: no", counts[1], counts[3])
    yield ""
    for column, groups in metrics["by"].items():
        yield from (*_group_lines(column, groups), "")
    for other in metrics["compared"]:
        yield from (*_comparison_lines(other, metrics["model"]), "")
    yield _table_row("Threshold", "Precision", "Recall", "F1")
    for threshold in (tenths / 10 for tenths in range(1, 10)):
        point = curve.at(threshold)
        precision = (
            f"{point.precision:.1%}" if point.true_positives + point.false_positives else "-"
        )
        if not only_flagged:
            yield _table_row(str(threshold), precision, f"{point.recall:.1%}", f"{point.f1:.1%}")
        elif threshold >= min(curve.points):  # a lower one would flag rows that are not here
            yield _table_row(str(threshold), precision, "-", "-")
    yield ""
    yield from _advice(metrics, scorer)


def _group_lines(column: str, groups: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    names = [" ".join(group["group"].split())[:_NAME_WIDTH] for group in groups[:_GROUPS_SHOWN]]
    width = max(map(len, names))

    def row(name: str, rows: str, *rates: str) -> str:
        return f"  {name:<{width}}{rows:>7}" + "".join(f"{rate:>19}" for rate in rates)

    def rate(group: Mapping[str, Any], key: str) -> str:
        if group[key] is None:
            return "-"
        low, high = (100 * bound for bound in group[f"{key}_interval"])
        return f"{group[key]:.1%} ({low:.0f} to {high:.0f})"

    yield f"By {column}, with 95% intervals:"
    yield row("", "Rows", *(_NAMES[key] for key in _GROUP_RATES))
    for name, group in zip(names, groups, strict=False):
        yield row(name, f"{group['rows']:,}", *(rate(group, key) for key in _GROUP_RATES))
    if len(groups) > _GROUPS_SHOWN:
        yield f"  Smaller groups, which --json lists: {len(groups) - _GROUPS_SHOWN:,}."


def _comparison_lines(other: Mapping[str, Any], model: str) -> Iterator[str]:
    yield f"The model {other['model']}, and its difference from {model} in points:"
    for key, change in other["differences"].items():
        if change:
            value, low, high = (100 * bound for bound in change.values())
            reading = "higher" if low > 0 else "lower" if high < 0 else "could be chance"
            yield (
                f"  {_NAMES[key]:<13}{other[key]:>6.1%}  {value:+6.1f}"
                f"  (95% interval: {low:+.1f} to {high:+.1f}), {reading}"
            )


def _advice(metrics: Mapping[str, Any], scorer: Scorer) -> Iterator[str]:
    wanted, advice = f"{100 * metrics['wanted_precision']:g}%", metrics["at_wanted_precision"]
    if advice is None:
        yield f"No threshold reaches a precision of {wanted} on these rows."
        return
    thresholds = thresholds_with(scorer, metrics["labels"], advice["threshold"])
    yield f"For a precision of {wanted}, use these thresholds and no others:"
    yield "  " + " ".join(f"--threshold {label}={value}" for label, value in thresholds.items())
    yield f"By {advice['method']}, on rows that played no part in choosing their threshold:"
    yield from _metric_lines(advice, ("precision", "recall"))
    if advice["precision"] < metrics["wanted_precision"]:
        yield f"That falls short of {wanted}. Label more rows, or ask for a higher --precision."
    yield "Expect a lower precision where the label is rarer than in these rows."


def _metric_lines(metrics: Mapping[str, Any], keys: Iterable[str]) -> Iterator[str]:
    for key in keys:
        if metrics[key] is not None:
            bounds = metrics.get(f"{key}_interval")
            interval = "  (95% interval: {:.1%} to {:.1%})".format(*bounds) if bounds else ""
            yield f"  {_HEADINGS[key]:<11}{metrics[key]:.1%}{interval}"


def _table_row(heading: str, *cells: str) -> str:
    return f"  {heading:<12}" + "".join(f"{cell:>12}" for cell in cells)
