"""`biasly corpus find`, `delete`, `expire` and `vacuum`"""

import sys
from typing import TYPE_CHECKING

import click

from biasly.cli.corpus.options import database_option, open_corpus, parse_name
from biasly.cli.corpus.output import echo, plural, warn
from biasly.errors import BiaslyError

if TYPE_CHECKING:
    from biasly.corpus.store.database import Corpus

_MAX_RESULTS, _EXCERPT_LENGTH = 50, 200

_yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")


@click.command()
@click.argument("words")
@database_option
def find(words: str, db: str) -> None:
    """List the documents that contain WORDS."""
    with open_corpus(db) as corpus:
        from biasly.corpus.store.erasure import search

        rows = search(corpus, words, _MAX_RESULTS + 1)
    for row in rows[:_MAX_RESULTS]:
        start = max(0, row.text.lower().find(words.lower()) - _EXCERPT_LENGTH // 4)
        echo(f"{row.id}\t{row.source}\t{row.address or ''}")
        echo(f"\t{' '.join(row.text[start : start + _EXCERPT_LENGTH].split())}")
    if not 0 < len(rows) <= _MAX_RESULTS:
        warn("There are more. Give more words." if rows else "No document contains that.")


@click.command()
@click.argument("documents", nargs=-1, type=lambda name: name.encode(errors="replace").decode())
@click.option("--source", type=parse_name, metavar="NAME", help="Delete all of this source.")
@click.option("--allow-again", is_flag=True, help="Let these texts be collected again.")
@_yes_option
@database_option
def delete(
    documents: tuple[str, ...], source: str | None, allow_again: bool, yes: bool, db: str
) -> None:
    """Delete documents, and ban their text.

    DOCUMENTS are ids or addresses. Their sentences, judgements and replies are deleted too.
    """
    if not (documents or source):
        raise click.UsageError("Name a document by its id or address, or give --source.")
    with open_corpus(db) as corpus:
        from biasly.corpus.store import erasure

        ids = erasure.resolve_ids(corpus, documents, source)
        what = _confirm(corpus, ids, yes)
        keys = erasure.delete_documents(corpus, ids, with_ban=not allow_again)
        if others := erasure.documents_repeating(corpus, keys):
            shown = " ".join(map(str, others[:_MAX_RESULTS]))
            shown += " and more" * (len(others) > _MAX_RESULTS)
            warn(f"These other documents repeat a deleted sentence, and were kept: {shown}")
        _vacuum(corpus, what)


@click.command()
@click.option("--days", default=30, type=click.IntRange(0, 30), help="The greatest age to keep.")
@_yes_option
@database_option
def expire(days: int, yes: bool, db: str) -> None:
    """Delete YouTube comments that are over 30 days old.

    Their judgements go with them. To keep those that are still on YouTube, run refresh first.
    """
    with open_corpus(db, check_expiry=False) as corpus:
        from biasly.corpus.store import erasure, expiry

        if not (ids := expiry.expired_ids(corpus, days)):
            echo("No comment has expired.")
            return
        what = _confirm(corpus, ids, yes)
        expiry.forget_api_calls(corpus)
        erasure.delete_documents(corpus, ids, with_ban=False)
        _vacuum(corpus, what)


@click.command()
@database_option
def vacuum(db: str) -> None:
    """Finish erasing deleted text from the database's files."""
    with open_corpus(db) as corpus:
        _vacuum(corpus, "the text that was still on disk")


def _confirm(corpus: "Corpus", ids: set[int], yes: bool) -> str:
    """Stop unless the user agrees, and return a description of what will go."""
    from biasly.corpus.store.erasure import count_judgements

    judged = count_judgements(corpus, ids)
    what = f"{plural(len(ids), 'document')} and {plural(judged, 'judgement')}"
    if not (yes or sys.stdin.isatty()):
        raise BiaslyError(f"That would delete {what}. To go ahead, add --yes.")
    if not (yes or click.confirm(f"Delete {what}? It cannot be undone.")):
        raise click.exceptions.Exit
    return what


def _vacuum(corpus: "Corpus", what: str) -> None:
    from biasly.corpus.store.vacuum import vacuum

    vacuum(corpus)
    echo(f"Deleted {what}. Earlier exports, batches and models are not changed.")
