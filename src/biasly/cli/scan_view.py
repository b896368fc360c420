"""A scan's progress bar and closing summary, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click
import rich.progress as bars

from biasly.cli.terminal import console, printable
from biasly.scan.job import Job
from biasly.scan.scorer import Scorer
from biasly.scan.summary import Progress, Summary

_NOTE_NAMES = {
    "empty": "empty text",
    "not_english": "not English",
    "unsupported_language": "unsupported language",
}


class _ProgressBar(Progress):
    def __init__(self, display: bars.Progress, job: Job) -> None:
        self._display, self._job = display, job
        self._task = display.add_task("Reading", total=None, detail="")

    def reading(self, rows_read: int) -> None:
        self._display.update(self._task, detail=f"{rows_read:,} rows")

    def scoring(self, summary: Summary) -> None:
        total = summary.source.layout.row_count
        if summary.rows == 0:
            self._display.reset(self._task, description="Scoring", total=total)
            if summary.source.bad_row_count:  # early enough to stop a long scan
                message = _rejected_line(summary, self._job)
                self._display.console.print(message, style="yellow", soft_wrap=True)
        detail = f"{summary.rows:,} of {total:,}, {summary.flagged:,} flagged"
        self._display.update(self._task, completed=summary.rows, detail=detail)


@contextmanager
def progress_bar(job: Job) -> Iterator[Progress]:
    """No bar is drawn if the rows themselves go to the terminal."""
    if not sys.stderr.isatty() or (not job.output and sys.stdout.isatty()):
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
        yield _ProgressBar(display, job)


def print_summary(summary: Summary, job: Job, scorer: Scorer) -> None:
    screen = console(stderr=True) if sys.stderr.isatty() else None
    for line, style in _summary_lines(summary, job, scorer):
        if screen:
            screen.print(printable(line), style=style, soft_wrap=True)
        else:
            click.echo(printable(line), err=True)


def _summary_lines(summary: Summary, job: Job, scorer: Scorer) -> Iterator[tuple[str, str]]:
    tables, model = summary.source.tables, scorer.folder
    rows = "1 row" if summary.rows == 1 else f"{summary.rows:,} rows"
    rows += f" of {len(tables):,} files" if len(tables) > 1 else ""
    columns = " and ".join(dict.fromkeys(f'"{table.text_name}"' for table in tables))
    yield f"Scanned {columns} in {rows}, with the model {model.id}.", ""
    counts = [("flagged", summary.flagged, "bold red" if summary.flagged else "bold green")]
    counts += [(name, summary.labels[name], "") for name in model.labels if summary.labels[name]]
    counts += [(_NOTE_NAMES.get(note, note), n, "dim") for note, n in sorted(summary.notes.items())]
    width, digits = max(11, *(len(name) for name, _, _ in counts)), len(f"{summary.rows:,}")
    for name, count, style in counts if summary.rows else ():
        reason = f"  (for {' or '.join(scorer.detector.flag_on)})" if name == "flagged" else ""
        yield f"  {name:<{width}} {count:>{digits},}  {count / summary.rows:>6.1%}{reason}", style
    for note in summary.file_notes:
        yield f"Note: {note}", "yellow"
    if summary.resumed_rows:
        yield f"Resumed after row {summary.resumed_rows:,}.", ""
    if job.output:
        yield f"Wrote {'the flagged rows to ' * job.only_flagged}{job.output}", ""
    if summary.source.bad_row_count:
        yield _rejected_line(summary, job), "bold yellow"
        yield from ((f"  {example}", "yellow") for example in summary.bad_row_examples)


def _rejected_line(summary: Summary, job: Job) -> str:
    count = summary.source.bad_row_count
    rows = "1 malformed row" if count == 1 else f"{count:,} malformed rows"
    if not job.rejected_file:
        return f"Left out {rows}, not scored. To save such rows, add: --rejected FILE"
    return printable(f"Set aside {rows}, not scored, in {job.rejected_file}")
