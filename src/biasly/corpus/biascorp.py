"""Reads the BiasCorp table: a text, with a score and a confidence from each annotator."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import product

from biasly.errors import BiaslyError
from biasly.measures.votes import CONFIDENCES, SCORES, Vote
from biasly.tables import Row, Table
from biasly.tables.cells import as_text
from biasly.tables.text_column import normalise_name

_VOTE_COLUMN = re.compile(r"answerforq([12])\.?worker(\d+)")

VoteColumns = Sequence[tuple[str, str]]  # each annotator's score column and confidence column


def vote_column_names(annotators: int) -> list[str]:
    """All the score columns, and then all the confidence columns."""
    return [f"answerForQ{q}.Worker{n}" for q in (1, 2) for n in range(1, annotators + 1)]


def find_vote_columns(table: Table) -> VoteColumns:
    """The result is empty for a table of another kind."""
    keys = {
        (int(match[2]), match[1]): column.key
        for column in table.layout.columns
        if (match := _VOTE_COLUMN.fullmatch(normalise_name(column.key)))
    }
    workers = sorted({worker for worker, _ in keys})
    for worker, question in product(workers, "12"):
        if (worker, question) not in keys:
            raise BiaslyError(
                f"{table.path.name} has no column answerForQ{question}.Worker{worker}.\n"
                "Each annotator needs a score (Q1) and a confidence (Q2)."
            )
    return [(keys[worker, "1"], keys[worker, "2"]) for worker in workers]


def read_votes(table: Table, row: Row, columns: VoteColumns) -> list[Vote | None]:
    """An annotator who left both cells blank gives None."""
    return [
        Vote(_read_int(table, row, score, SCORES), _read_int(table, row, confidence, CONFIDENCES))
        if any(as_text(row.cells.get(key)).strip() for key in (score, confidence))
        else None
        for score, confidence in columns
    ]


def _read_int(table: Table, row: Row, key: str, allowed: range) -> int:
    with suppress(ValueError):
        if (number := float(as_text(row.cells.get(key)).replace(",", "."))) in allowed:
            return int(number)
    raise table.error_at(
        row, f'"{key}" is not a whole number from 0 to {allowed[-1]}.\nCorrect that cell.'
    )
