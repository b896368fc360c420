"""`biasly corpus find`, `delete`, `expire` and `vacuum`"""

import sys
from typing import TYPE_CHECKING

import click

from biasly.cli.corpus.shared import counted, database_option, opened, plain_name, say
from biasly.errors import BiaslyError

if TYPE_CHECKING:
    from biasly.corpus.store.database import Corpus

_MOST_FOUND, _SHOWN = 50, 200

_yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")


@click.command()
@click.argument("words")
@database_option
def find(words: str, db: str) -> None:
    """List the documents that hold WORDS, with their ids and addresses."""
    with opened(db) as corpus:
        from biasly.corpus.store import erasure

        found = erasure.find(corpus, words, _MOST_FOUND + 1)
    for one in found[:_MOST_FOUND]:
        first = max(0, one.text.lower().find(words.lower()) - _SHOWN // 4)
        say(f"{one.id}\t{one.source}\t{one.address or ''}")
        say(f"\t{' '.join(one.text[first : first + _SHOWN].split())}")
    if not 0 < len(found) <= _MOST_FOUND:
        say("There are more. Give more words." if found else "No document holds that.", err=True)


@click.command()
@click.argument("documents", nargs=-1, type=lambda name: name.encode(errors="replace").decode())
@click.option("--source", type=plain_name, metavar="NAME", help="All that came from this source.")
@click.option("--allow-again", is_flag=True, help="Let these texts be collected again.")
@_yes_option
@database_option
def delete(
    documents: tuple[str, ...], source: str | None, allow_again: bool, yes: bool, db: str
) -> None:
    """Delete DOCUMENTS, by id or address, with their sentences, judgements and replies."""
    if not (documents or source):
        raise click.UsageError("Name a document by its id or address, or give --source.")
    with opened(db) as corpus:
        from biasly.corpus.store import erasure

        ids = erasure.reach(corpus, documents, source)
        what = _confirm(corpus, ids, yes)
        keys = erasure.erase(corpus, ids, for_good=not allow_again)
        if others := erasure.documents_repeating(corpus, keys):
            shown = " ".join(map(str, others[:_MOST_FOUND])) + " ..." * (len(others) > _MOST_FOUND)
            say(
                f"These other documents repeat a deleted sentence, and were kept: {shown}", err=True
            )
        _vacuum(corpus, what)


@click.command(context_settings={"show_default": True})
@click.option("--days", default=30, type=click.IntRange(0, 30), help="The age at which they go.")
@_yes_option
@database_option
def expire(days: int, yes: bool, db: str) -> None:
    """Delete YouTube comments that are over 30 days old.

    Their judgements go with them. To keep those that are still on YouTube, run refresh first.
    """
    with opened(db, warn_of_expiry=False) as corpus:
        from biasly.corpus.store import erasure, expiry

        if not (ids := expiry.expired_ids(corpus, days)):
            say("No comment has expired.")
            return
        what = _confirm(corpus, ids, yes)
        expiry.forget_api_calls(corpus)
        erasure.erase(corpus, ids, for_good=False)
        _vacuum(corpus, what)


@click.command()
@database_option
def vacuum(db: str) -> None:
    """Finish erasing deleted text from the database's files."""
    with opened(db) as corpus:
        _vacuum(corpus, "all that was waiting to be erased")


def _confirm(corpus: "Corpus", ids: set[int], yes: bool) -> str:
    """Stop unless the user agrees, and return a description of what will go."""
    from biasly.corpus.store.erasure import count_judgements

    what = (
        f"{counted(len(ids), 'document')} and {counted(count_judgements(corpus, ids), 'judgement')}"
    )
    if not (yes or sys.stdin.isatty()):
        raise BiaslyError(f"That would delete {what}. To go ahead, add --yes.")
    if not (yes or click.confirm(f"Delete {what}? It cannot be undone.")):
        raise click.exceptions.Exit
    return what


def _vacuum(corpus: "Corpus", what: str) -> None:
    from biasly.corpus.store.vacuum import vacuum

    vacuum(corpus)
    say(f"Deleted {what}. Earlier exports, batches and models are not changed.")
