"""Imports a table of texts, BiasCorp's votes, the extension's corrections or a batch's results."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

from biasly.corpus.biascorp import find_vote_columns, read_votes
from biasly.corpus.gold_labels import label_for_column
from biasly.corpus.judgement import Judgement
from biasly.corpus.judgement_tables import read_batch_results
from biasly.corpus.labelling import external, label_studio, turk
from biasly.corpus.preprocess.documents import MAX_DOCUMENT_LENGTH, MAX_LABELLED_LENGTH, Document
from biasly.corpus.store.ingest import SENTENCES_PER_TRANSACTION, Ingestor
from biasly.detect.labels import FLAGGING_LABELS
from biasly.errors import BiaslyError
from biasly.tables import ReadOptions, Row, Table, open_table
from biasly.tables.cells import as_text, as_unicode
from biasly.tables.formulas import before_defusing
from biasly.tables.spool import InputFile
from biasly.tables.text_column import normalise_name

_FIRST_BATCH_ROWS = 2000  # batches then double, so that a small table shows progress too
_BATCH_CHARACTERS = 2_000_000
_MAX_CLAIM_LENGTH = 40


@contextmanager
def open_for_import(path: InputFile, options: ReadOptions) -> Iterator[Table]:
    options = replace(options, max_text_length=MAX_DOCUMENT_LENGTH)
    with open_table(path, replace(options, needs_text=False)) as table:
        is_flat = not any(column.first_nested_at for column in table.layout.columns)
        is_batch = turk.has_results(table) or label_studio.has_tasks(table)
        if is_batch or (table.text_field and is_flat):
            yield table
            return
    with open_table(path, options) as table:  # this time, a missing text column is an error
        yield table


def import_table(
    ingestor: Ingestor, table: Table, source: str | None, on_rows: Callable[[int], None]
) -> None:
    """Every row is checked before any is stored."""
    if (results := read_batch_results(table, source)) is not None:
        external.import_results(ingestor, results)
        return
    _check_votes(table)
    row_length = 1 + table.layout.characters // max(1, table.layout.row_count)
    max_size = max(1, min(SENTENCES_PER_TRANSACTION, _BATCH_CHARACTERS // row_length))
    size = min(_FIRST_BATCH_ROWS, max_size)
    documents = _documents(table, as_unicode(table.path.name), source)
    while batch := list(islice(documents, size)):
        size = min(2 * size, max_size)
        ingestor.add(batch)
        on_rows(len(batch))


def _check_votes(table: Table) -> None:
    vote_columns = find_vote_columns(table)
    other_labels = {*FLAGGING_LABELS} - {"racism"}  # BiasCorp's scores mean racism alone
    has_kinds = any(label_for_column(column.key, other_labels) for column in table.layout.columns)
    for row in table.rows() if vote_columns else ():
        if not any(read_votes(table, row, vote_columns)):
            continue
        if has_kinds:
            raise BiaslyError(
                f"{table.path.name} has merged labels, which cannot be turned back into each "
                "person's answers.\nTo train on it beside yours, give biasly lab train: "
                "--set corpora.other.file=FILE"
            )
        if len(table.text_of(row)) > MAX_LABELLED_LENGTH:
            problem = f"a labelled text is over {MAX_LABELLED_LENGTH:,} characters."
            raise table.error_at(row, f"{problem}\nRemove that row.")


def _documents(table: Table, file: str, source: str | None) -> Iterator[Document]:
    keys = {normalise_name(column.key): column.key for column in table.layout.columns}
    vote_columns = find_vote_columns(table)
    is_corrections = {"correction", "flaggedas"} <= set(keys)
    source = source or ("corrections" if is_corrections else file.partition(".")[0] or file)
    names = [f"{source} worker {number}" for number, _ in enumerate(vote_columns, start=1)]
    for row in table.rows():
        votes = zip(names, read_votes(table, row, vote_columns), strict=True)
        yield Document(
            before_defusing(table.text_of(row)),
            source,
            address=f"{file}#{row.number}",
            parent=file,
            reported_as=_correction(row, keys["correction"]) if is_corrections else None,
            judgements=[Judgement(name, vote) for name, vote in votes if vote],
        )


def _correction(row: Row, key: str) -> str:
    claim = as_text(row.cells.get(key)).lower()[:_MAX_CLAIM_LENGTH]
    return " ".join(filter(str.isidentifier, claim.split()))
