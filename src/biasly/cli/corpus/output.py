"""How the corpus commands print."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from biasly.cli.terminal import console, printable

if TYPE_CHECKING:
    from rich.progress import Progress


def progress_bar() -> "Progress":
    from rich.progress import Progress

    return Progress(console=console(stderr=True), transient=True, disable=not sys.stderr.isatty())


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def echo(message: str) -> None:
    click.echo(printable(message))


def warn(message: str) -> None:
    click.echo(printable(message), err=True)


def echo_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *others in rows:
        echo("  ".join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]).rstrip())
