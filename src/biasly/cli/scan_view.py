"""A scan's progress bar and closing summary, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click
import rich.progress as bars

from biasly.cli.terminal import console, printable
from biasly.detect.labels import LABELS
from biasly.scan.job import Job
from biasly.scan.summary import Progress, Summary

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
            if summary.bad_rows:  # in time to stop a long scan
                self._display.console.print(_set_aside(summary), style="yellow", soft_wrap=True)
        detail = f"{summary.rows:,} of {summary.total_rows:,}, {summary.flagged:,} flagged"
        self._display.update(self._task, completed=summary.rows, detail=detail)


@contextmanager
def shown_progress(*, is_shown: bool) -> Iterator[Progress]:
    if not (is_shown and sys.stderr.isatty()):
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
        redirect_stdout=False,
        refresh_per_second=4,
    ) as display:
        yield _Bar(display)


def print_summary(summary: Summary, job: Job, model: str) -> None:
    screen = console(stderr=True) if sys.stderr.isatty() else None
    for line, style in _summary_lines(summary, job, model):
        if screen:
            screen.print(printable(line), style=style, soft_wrap=True)
        else:
            click.echo(printable(line), err=True)


def _summary_lines(summary: Summary, job: Job, model: str) -> Iterator[tuple[str, str]]:
    def tally(name: str, count: int) -> str:
        return f"  {name:<12}{count:>{len(f'{summary.rows:,}')},}  {count / summary.rows:>6.1%}"

    rows = "1 row" if summary.rows == 1 else f"{summary.rows:,} rows"
    rows += f" of {summary.files:,} files" if summary.files > 1 else ""
    columns = " and ".join(f'"{name}"' for name in summary.text_columns)
    yield f"Scanned {columns} in {rows}, with the model {model}.", ""
    if summary.rows:
        yield tally("flagged", summary.flagged), "bold red" if summary.flagged else "bold green"
    for label in LABELS:
        if summary.labels[label]:
            yield tally(label, summary.labels[label]), ""
    for note, count in sorted(summary.notes.items()):
        yield tally(_NOTE_NAMES.get(note, note), count), "dim"
    for note in summary.file_notes:
        yield f"Note: {note}", "yellow"
    if summary.resumed_rows:
        yield f"Resumed after row {summary.resumed_rows:,}.", ""
    if job.output:
        yield f"Wrote {'the flagged rows to ' * job.only_flagged}{job.output}", ""
    if summary.bad_rows:
        yield _set_aside(summary), "bold yellow"
        yield from ((f"  {example}", "yellow") for example in summary.bad_row_examples)


def _set_aside(summary: Summary) -> str:
    rows = "1 malformed row" if summary.bad_rows == 1 else f"{summary.bad_rows:,} malformed rows"
    if not summary.rejected_file:
        return f"Left out {rows}, not scored. To save such rows, add: --rejected FILE"
    return printable(f"Set aside {rows}, not scored, in {summary.rejected_file}")
