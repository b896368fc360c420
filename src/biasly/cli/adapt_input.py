"""Reads the labels for `biasly adapt`, from a table, a review database or a corpus."""

from collections.abc import Collection
from contextlib import closing
from pathlib import Path

import click

from biasly.adapt.rows import LabelledTexts
from biasly.cli.exits import needing_extra
from biasly.cli.terminal import printable
from biasly.detect.labels import FLAGGING_LABEL, Label, LabelTable
from biasly.errors import BiaslyError
from biasly.scan.evaluate import read_labels, require_scored
from biasly.tables import ReadOptions, open_table

_SQLITE_HEADER = b"SQLite format 3\0"
_SCHEMES = ("postgres", "sqlite")


def is_database(location: str) -> bool:
    if "://" in location:
        return location.startswith(_SCHEMES)
    if not Path(location).is_file():  # a pipe's first bytes could not be read twice
        return False
    with Path(location).open("rb") as file:
        return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER


def read_table(
    file: str,
    read: ReadOptions,
    column: str | None,
    label: Label | None,
    positives: Collection[str],
    known: LabelTable,
) -> LabelledTexts:
    with open_table(Path(file), read) as table:
        for note in table.notes:  # these can name files, so they stay out of the model's card
            click.echo(printable(f"Note: {note}"), err=True)
        labelled = read_labels(table, column, label, positives, known)
        truths = (truth for truth in labelled.truths if truth is not None)
        pairs = list(zip(labelled.texts(), truths, strict=True))
        return LabelledTexts(labelled.label, pairs, labelled.only_flagged, [*labelled.caveats()])


def read_database(location: str, label: Label | None, known: LabelTable) -> LabelledTexts:
    label = label or FLAGGING_LABEL
    require_scored([label], known)
    with needing_extra("server"):
        from biasly.review.store.labelled import decided_texts, is_review_database

    if is_review_database(location):
        return LabelledTexts(label, list(decided_texts(location)), is_queue=True)
    with needing_extra("corpus"):
        from biasly.corpus.export import merge_labels
        from biasly.corpus.store.database import Corpus
        from biasly.corpus.store.records import iter_records
        from biasly.database.engine import WrongDatabaseError

    try:
        corpus = Corpus(location)
    except WrongDatabaseError:  # the location is not repeated, since a URL may hold a password
        raise BiaslyError(
            "That database holds neither a review queue nor a corpus.\n"
            "Give one of those, or save its texts and labels as a table, such as a CSV file."
        ) from None
    with closing(corpus), corpus.reading() as connection:
        merged = ((one.text, merge_labels(one.judgements)) for one in iter_records(connection, 1))
        pairs = [(text, shares[label] >= 0.5) for text, shares in merged if label in shares]
    return LabelledTexts(label, pairs)
