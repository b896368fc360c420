"""How a command ends: its exit status, and a message in place of a traceback."""

import errno
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from biasly.cli.terminal import printable
from biasly.errors import Advice, BiaslyError

FLAGGED = 1
ERROR = 2  # as for click's usage errors
ROWS_SET_ASIDE = 3
# As a shell reports them: 128 and the signal's number.
INTERRUPTED = 130
PIPE_CLOSED = 141

_REMEDIES = {
    errno.EACCES: "Check its permissions, or choose another path.",
    errno.ENOSPC: "Free some space, or write to another disk.",
    errno.EFBIG: "Write to another disk, or split the input.",
}


class QuietlyFailingGroup(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Left to themselves, click and Python end each of these with 1, which here means flagged.
        try:
            with _unwinding_when_terminated():
                try:
                    return super().invoke(ctx)
                finally:
                    sys.stdout.flush()
        except click.exceptions.Exit:
            raise
        except click.ClickException as error:
            error.show()
        except SystemExit as error:
            _add_notes(error)
            raise
        except (KeyboardInterrupt, click.Abort) as error:
            _add_notes(error)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            _discard_unwritten_output()
            ctx.exit(PIPE_CLOSED)
        except BiaslyError as error:
            _report(str(error))
            _add_notes(error)
        except OSError as error:
            _report(_describe(error))
            _add_notes(error)
            _discard_unwritten_output()
        except Exception:
            traceback.print_exc()  # a fault in Biasly itself, for a bug report
        return ctx.exit(ERROR)


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise BiaslyError(
            f"This command needs the {extra} extra ({error.name} is not installed).\n"
            f'In a clone of Biasly, run: pip install ".[{extra}]"'
        ) from error


def _report(message: str) -> None:
    click.echo(f"Error: {printable(message)}", err=True)


def _add_notes(error: BaseException) -> None:
    for note in getattr(error, "__notes__", ()):
        if isinstance(note, Advice):
            click.echo(printable(note), err=True)


def _describe(error: OSError) -> str:
    cause = error.strerror or str(error)
    described = f"{error.filename}: {cause}." if error.filename else f"{cause}."
    return f"{described}\n{_REMEDIES.get(error.errno or 0, '')}".rstrip()


def _discard_unwritten_output() -> None:
    """Or Python would try to flush it once more as it exits, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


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
