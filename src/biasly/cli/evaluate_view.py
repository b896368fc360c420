"""Shows an evaluation's progress and metrics in the terminal."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rich.progress import track

from biasly.cli.terminal import console
from biasly.detect.verdict import Verdict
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


def show_progress(verdicts: Iterable[Verdict], total: int) -> Iterable[Verdict]:
    display, quiet = console(stderr=True), not sys.stderr.isatty()
    return track(verdicts, "Scoring", total, console=display, transient=True, disable=quiet)


def describe(
    metrics: Mapping[str, Any], curve: PrecisionRecallCurve, scorer: Scorer
) -> Iterator[str]:
    label, only_flagged = metrics["label"], metrics["only_flagged"]
    yield (
        f"{label.capitalize()}, by the model {metrics['model']} at "
        f'{metrics["thresholds"][label]}, against "{metrics["label_column"]}" in '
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


def _advice(metrics: Mapping[str, Any], scorer: Scorer) -> Iterator[str]:
    wanted, advice = f"{100 * metrics['wanted_precision']:g}%", metrics["at_wanted_precision"]
    if advice is None:
        yield f"No threshold reaches a precision of {wanted} on these rows."
        return
    thresholds = thresholds_with(scorer, metrics["label"], advice["threshold"])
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
