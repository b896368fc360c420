"""An evaluation, for people."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click
from rich.progress import Progress

from biasly.cli.terminal import console, printable
from biasly.detect.labels import FLAGGING_LABELS
from biasly.measures.evaluation import Evaluation


@contextmanager
def counting(rows: int) -> Iterator[Callable[[], None]]:
    quiet = not sys.stderr.isatty()
    with Progress(console=console(stderr=True), transient=True, disable=quiet) as display:
        task = display.add_task("Scoring", total=rows)
        yield lambda: display.advance(task)


def print_figures(figures: dict[str, Any], evaluation: Evaluation) -> None:
    for line in _lines(figures, evaluation):
        click.echo(printable(line))


def _lines(figures: dict[str, Any], evaluation: Evaluation) -> Iterator[str]:
    label, confusion = figures["label"], evaluation.confusion
    yield (
        f"{label.capitalize()}, by the model {figures['model']} at "
        f'{figures["thresholds"][label]}, against "{figures["label_column"]}" in '
        f"{figures['rows']:,} rows."
    )
    yield from (f"Note: {note}" for note in figures["notes"])
    yield ""
    yield f"  Precision  {_with_interval(figures, 'precision')}"
    yield f"  Recall     {_with_interval(figures, 'recall')}"
    for name, key in (("F1", "f1"), ("Macro F1", "macro_f1"), ("AUROC", "auroc")):
        yield f"  {name:<11}{figures[key]:.1%}"
    yield ""
    yield f"  {'':<12}{'Model: yes':>12}{'Model: no':>12}"
    yield f"  {'You: yes':<12}{confusion.true_positives:>12,}{confusion.false_negatives:>12,}"
    yield f"  {'You: no':<12}{confusion.false_positives:>12,}{confusion.true_negatives:>12,}"
    yield ""
    yield f"  {'Threshold':<12}{'Precision':>12}{'Recall':>12}{'F1':>12}"
    for tenths in range(1, 10):
        point = evaluation.at(tenths / 10)
        precision = (
            f"{point.precision:.1%}" if point.true_positives + point.false_positives else "-"
        )
        yield f"  {tenths / 10:<12}{precision:>12}{point.recall:>12.1%}{point.f1:>12.1%}"
    yield ""
    yield from _advice(figures)


def _advice(figures: dict[str, Any]) -> Iterator[str]:
    wanted, found = f"{100 * figures['wanted_precision']:g}%", figures["at_wanted_precision"]
    if found is None:
        yield f"No threshold reaches a precision of {wanted} on these rows."
        return
    # Racism or sexism sets hate too, so all three move together.
    labels = FLAGGING_LABELS if figures["label"] == "hate" else [figures["label"]]
    scored = [label for label in labels if label in figures["thresholds"]]
    yield f"For a precision of {wanted}, use:"
    yield "  " + " ".join(f"--threshold {label}={found['threshold']}" for label in scored)
    yield f"  Precision  {_with_interval(found, 'precision')}"
    yield f"  Recall     {_with_interval(found, 'recall')}"
    yield "It was chosen on these rows, so expect less on new ones, and where the label is rarer."


def _with_interval(figures: dict[str, Any], name: str) -> str:
    low, high = figures[f"{name}_interval"]
    return f"{figures[name]:.1%}  (95% interval: {low:.1%} to {high:.1%})"
