"""`biasly corpus find` and `delete`"""

import sys

import click

from biasly.cli.corpus.shared import counted, database_option, opened, plain_name, say
from biasly.errors import BiaslyError

_MOST_FOUND, _SHOWN = 50, 200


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
@click.option("--yes", is_flag=True, help="Do not ask first.")
@database_option
def delete(
    documents: tuple[str, ...], source: str | None, allow_again: bool, yes: bool, db: str
) -> None:
    """Delete DOCUMENTS, by id or address, with their sentences, judgements and replies."""
    if not (documents or source):
        raise click.UsageError("Name a document by its id or address, or give --source.")
    with opened(db) as corpus:
        from biasly.corpus.store.erasure import erase, reach

        ids, judged = reach(corpus, documents, source)
        what = f"{counted(len(ids), 'document')} and {counted(judged, 'judgement')}"
        if not (yes or sys.stdin.isatty()):
            raise BiaslyError(f"That would delete {what}. To go ahead, add --yes.")
        if yes or click.confirm(f"Delete {what}? It cannot be undone."):
            erase(corpus, ids, for_good=not allow_again)
            say(f"Deleted {what}. Exports and models made earlier still hold them.")
