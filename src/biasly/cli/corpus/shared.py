"""What the corpus commands share."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from biasly.cli.exits import needing_extra
from biasly.cli.terminal import console, printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from biasly.corpus.store.database import Corpus

_LONGEST_NAME = 100

database_option = click.option(
    "--db",
    default="corpus.db",
    envvar="BIASLY_DB",
    metavar="FILE|URL",
    help="The corpus: a SQLite file or a PostgreSQL URL. Default: $BIASLY_DB, or corpus.db.",
)


def plain_name(name: str) -> str:
    if not (name.strip() and name.isprintable() and len(name) <= _LONGEST_NAME):
        raise ValueError(f"give a name of 1 to {_LONGEST_NAME} printable characters")
    return name.strip()


@contextmanager
def opened(db: str, *, create: bool = False, warn_of_expiry: bool = True) -> Iterator["Corpus"]:
    """Imports inside it may need the extra too."""
    with needing_extra("corpus"):
        from biasly.corpus.store.database import Corpus
        from biasly.corpus.store.expiry import expired_ids

        with closing(Corpus(db, create=create)) as corpus:
            if warn_of_expiry and (count := len(expired_ids(corpus))):
                say(
                    f"YouTube's 30-day limit has passed for {counted(count, 'comment')}. "
                    "Run biasly corpus refresh, then biasly corpus expire.",
                    err=True,
                )
            yield corpus


def progress() -> "Progress":
    from rich.progress import Progress

    return Progress(console=console(stderr=True), transient=True, disable=not sys.stderr.isatty())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def say(message: str, *, err: bool = False) -> None:
    click.echo(printable(message), err=err)


def say_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *others in rows:
        say("  ".join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]).rstrip())
