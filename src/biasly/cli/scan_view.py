"""A scan's progress bar and closing summary, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import rich.progress as bars

from biasly.cli.terminal import console, printable
from biasly.detect.verdict import LABELS
from biasly.scan import Progress, Summary

_NOTE_NAMES = {"empty": "empty text", "not_english": "not English"}


class _Bar(Progress):
    def __init__(self, display: bars.Progress) -> None:
        self._display = display
        self._task = display.add_task("Reading", total=None, detail="")

    def reading(self, rows_read: int) -> None:
        self._display.update(self._task, detail=f"{rows_read:,} rows")

    def scoring(self, summary: Summary) -> None:
        if summary.rows == 0:
            self._display.reset(self._task, description="Scoring", total=summary.total_rows)
        detail = f"{summary.rows:,} of {summary.total_rows:,}, {summary.flagged:,} flagged"
        self._display.update(self._task, completed=summary.rows, detail=detail)


@contextmanager
def shown_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Progress()
        return
    with bars.Progress(
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TextColumn("{task.fields[detail]}"),
        bars.TimeRemainingColumn(compact=True),
        console=console(stderr=True),
        transient=True,
        refresh_per_second=4,
    ) as display:
        yield _Bar(display)


def print_summary(summary: Summary, output: Path, model: str) -> None:
    screen = console(stderr=True) if sys.stderr.isatty() else None
    for line, style in _summary_lines(summary, output, model):
        if screen:
            screen.print(printable(line), style=style, soft_wrap=True)
        else:
            click.echo(printable(line), err=True)


def _summary_lines(summary: Summary, output: Path, model: str) -> Iterator[tuple[str, str]]:
    def tally(name: str, count: int) -> str:
        return f"  {name:<12}{count:>{len(f'{summary.rows:,}')},}  {count / summary.rows:>6.1%}"

    rows = "1 row" if summary.rows == 1 else f"{summary.rows:,} rows"
    yield f'Scanned "{summary.text_column}" in {rows}, with the model {model}.', ""
    if summary.rows:
        yield tally("flagged", summary.flagged), "bold red" if summary.flagged else "bold green"
    for label in LABELS:
        if summary.labels[label]:
            yield tally(label, summary.labels[label]), ""
    for note, count in sorted(summary.notes.items()):
        yield tally(_NOTE_NAMES.get(note, note), count), "dim"
    for note in summary.file_notes:
        yield f"Note: {note}", "yellow"
    yield f"Wrote {output}", ""
