"""Imports a table: texts, BiasCorp's votes, the extension's corrections or a batch's results."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

from biasly.corpus.answers import Answer
from biasly.corpus.biascorp import find_vote_columns, read_votes
from biasly.corpus.gold_labels import label_for_column
from biasly.corpus.labelled_table import batch_results
from biasly.corpus.labelling import external, label_studio, turk
from biasly.corpus.preprocess.documents import LONGEST_DOCUMENT, LONGEST_UNSPLIT, Document
from biasly.corpus.store.intake import SENTENCES_IN_A_TRANSACTION, Intake
from biasly.errors import BiaslyError
from biasly.tables import ReadOptions, Row, Table, open_table
from biasly.tables.cells import as_text, as_unicode
from biasly.tables.formulas import before_defusing
from biasly.tables.spool import InputFile
from biasly.tables.text_column import normalise_name

_FIRST_ROWS = 2000  # then twice as many each time, so that a small table shows progress too
_CHARACTERS_AT_A_TIME = 2_000_000
_LONGEST_CORRECTION = 40


@contextmanager
def open_for_import(path: InputFile, options: ReadOptions) -> Iterator[Table]:
    options = replace(options, max_text_length=LONGEST_DOCUMENT)
    with open_table(path, replace(options, needs_text=False)) as table:
        is_flat = not any(column.first_nested_at for column in table.layout.columns)
        if (
            turk.holds_results(table)
            or label_studio.holds_tasks(table)
            or (table.text_field and is_flat)
        ):
            yield table
            return
    with open_table(path, options) as table:  # which says what is wrong with its texts
        yield table


def import_table(
    intake: Intake, table: Table, source: str | None, on_rows: Callable[[int], None]
) -> None:
    """Every row is checked before any is stored."""
    if (results := batch_results(table, source)) is not None:
        external.import_results(intake, results)
        return
    if turk.is_a_batch(table):
        raise BiaslyError(f"{table.path.name} is a batch for Turk. Import its results instead.")
    _check_votes(table)
    length = 1 + table.layout.characters // max(1, table.layout.row_count)
    most = max(1, min(SENTENCES_IN_A_TRANSACTION, _CHARACTERS_AT_A_TIME // length))
    size, documents = min(_FIRST_ROWS, most), _documents(table, as_unicode(table.path.name), source)
    while batch := list(islice(documents, size)):
        size = min(2 * size, most)
        intake.add(batch)
        on_rows(len(batch))


def _check_votes(table: Table) -> None:
    voters = find_vote_columns(table)
    has_kinds = any(label_for_column(one.key) in ("hate", "sexism") for one in table.layout.columns)
    for row in table.rows() if voters else ():
        if not any(read_votes(table, row, voters)):
            continue
        if has_kinds:
            raise BiaslyError(
                f"{table.path.name} has merged labels, which cannot be turned back into each "
                "person's answers.\nTo train on it beside yours, give biasly lab train: "
                "--set corpora.other.file=FILE"
            )
        if len(table.text_of(row)) > LONGEST_UNSPLIT:
            problem = f"a labelled text is over {LONGEST_UNSPLIT:,} characters.\nRemove that row."
            raise table.error_at(row, problem)


def _documents(table: Table, file: str, source: str | None) -> Iterator[Document]:
    keys = {normalise_name(column.key): column.key for column in table.layout.columns}
    voters, is_corrections = find_vote_columns(table), {"correction", "flaggedas"} <= set(keys)
    source = source or ("corrections" if is_corrections else file.partition(".")[0] or file)
    names = [f"{source} worker {number}" for number, _ in enumerate(voters, start=1)]
    for row in table.rows():
        ballots = zip(names, read_votes(table, row, voters), strict=True)
        yield Document(
            before_defusing(table.text_of(row)),
            source,
            address=f"{file}#{row.number}",
            parent=file,
            reported_as=_correction(row, keys["correction"]) if is_corrections else None,
            answers=[Answer(name, vote) for name, vote in ballots if vote],
        )


def _correction(row: Row, key: str) -> str:
    said = as_text(row.cells.get(key)).lower()[:_LONGEST_CORRECTION]
    return " ".join(filter(str.isalpha, said.split()))
