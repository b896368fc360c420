"""How a command ends: its exit status, and a message in place of a traceback."""

import errno
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from biasly.cli.repeats import refuse_repeated_flags
from biasly.cli.terminal import printable
from biasly.errors import Advice, BiaslyError

FLAGGED = 1
ERROR = 2  # as for click's usage errors
ROWS_SET_ASIDE = 3
# As a shell reports them: 128 and the signal's number.
INTERRUPTED = 130
PIPE_CLOSED = 141

ARGUMENTS = "biasly.arguments"  # in click's `meta`: the words after "biasly"

_REMEDIES = {
    errno.EACCES: "Check its permissions, or choose another path.",
    errno.ENOSPC: "Free some space, or write to another disk.",
    errno.EBADF: "Standard output is closed. Send it to a file or a pipe.",
    errno.EFBIG: "Write to another disk, or split the input.",
}


class ErrorHandlingGroup(click.Group):
    def make_context(self, info_name: str | None, args: list[str], *more: Any, **extra: Any) -> Any:
        with _handling_errors():
            # Without a standard output, whatever is written to it fails with a clear error.
            sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
            refuse_repeated_flags(self, args)
            typed = list(args)
            context = super().make_context(info_name, args, *more, **extra)
            context.meta[ARGUMENTS] = typed
            return context

    def invoke(self, ctx: click.Context) -> Any:
        with _handling_errors(), _unwinding_when_terminated():
            return super().invoke(ctx)


@contextmanager
def _handling_errors() -> Iterator[None]:
    """Left to themselves, click and Python end every failure with 1, which here means flagged."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except click.exceptions.Exit:
        raise
    except BaseException as error:
        with suppress(OSError):  # standard error may be as full as standard output
            _report(error)
        _discard_unwritten_output()
        raise click.exceptions.Exit(_status(error)) from None


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise BiaslyError(
            f"This command needs the {extra} extra ({error.name} is not installed).\n"
            f'In a clone of Biasly, run: pip install ".[{extra}]"'
        ) from error


def _status(error: BaseException) -> int:
    if isinstance(error, KeyboardInterrupt | click.Abort):
        return INTERRUPTED
    if isinstance(error, SystemExit) and isinstance(error.code, int) and error.code != FLAGGED:
        return error.code
    return PIPE_CLOSED if isinstance(error, BrokenPipeError) else ERROR


def _report(error: BaseException) -> None:
    if isinstance(error, click.ClickException):
        error.show()
    elif isinstance(error, BiaslyError):
        click.echo(f"Error: {printable(str(error))}", err=True)
    elif isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
        click.echo(f"Error: {printable(_describe(error))}", err=True)
    elif not isinstance(error, SystemExit) and _status(error) == ERROR:
        traceback.print_exception(error)  # a fault in Biasly itself, for a bug report
    for note in getattr(error, "__notes__", ()):
        if isinstance(note, Advice):
            click.echo(printable(note), err=True)


def _describe(error: OSError) -> str:
    cause = error.strerror or str(error)
    described = f"{error.filename}: {cause}." if error.filename else f"{cause}."
    return f"{described}\n{_REMEDIES.get(error.errno or 0, '')}".rstrip()


def _discard_unwritten_output() -> None:
    """Or Python would try to flush it once more as it exits, and complain."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def _unwinding_when_terminated() -> Iterator[None]:
    """Let `kill` remove scratch files on its way out, as Ctrl-C does."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
