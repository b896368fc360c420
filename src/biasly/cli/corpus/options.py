"""The options that the corpus commands share, and how they open the corpus."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from biasly.cli.corpus.output import plural, warn
from biasly.cli.exits import needing_extra

if TYPE_CHECKING:
    from biasly.corpus.store.database import Corpus

_MAX_NAME_LENGTH = 100

database_option = click.option(
    "--db",
    default="corpus.db",
    envvar="BIASLY_DB",
    show_envvar=True,
    metavar="FILE|URL",
    help="The corpus: a SQLite file or a PostgreSQL URL.",
)


def parse_name(name: str) -> str:
    if not (name.strip() and name.isprintable() and len(name) <= _MAX_NAME_LENGTH):
        raise ValueError(f"give a name of 1 to {_MAX_NAME_LENGTH} printable characters")
    return name.strip()


@contextmanager
def open_corpus(db: str, *, create: bool = False, check_expiry: bool = True) -> Iterator["Corpus"]:
    """An import that fails inside the block is reported as a missing extra."""
    with needing_extra("corpus"):
        from biasly.corpus.store.database import Corpus
        from biasly.corpus.store.expiry import expired_ids

        with closing(Corpus(db, create=create)) as corpus:
            if check_expiry and (count := len(expired_ids(corpus))):
                warn(f"YouTube's 30-day limit has passed for {plural(count, 'comment')}.")
                warn("Run biasly corpus refresh, and then biasly corpus expire.")
            yield corpus
