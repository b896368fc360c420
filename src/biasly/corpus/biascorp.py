"""The BiasCorp table: a text, with a score and a confidence from each annotator."""

import re
from collections.abc import Sequence
from contextlib import suppress

from biasly.errors import BiaslyError
from biasly.measures.votes import CONFIDENCES, SCORES, Vote
from biasly.tables import Row, Table
from biasly.tables.cells import as_text
from biasly.tables.text_column import folded

_ANSWER = re.compile(r"answerforq([12])\.?worker(\d+)")

VoteKeys = Sequence[tuple[str, str]]  # each annotator's score column and confidence column


def vote_keys(table: Table) -> VoteKeys:
    """Empty for a table of another kind."""
    found = {
        (match[1], int(match[2])): column.key
        for column in table.layout.columns
        if (match := _ANSWER.fullmatch(folded(column.key)))
    }
    workers = sorted({worker for _, worker in found})
    for question, worker in ((question, worker) for worker in workers for question in "12"):
        if (question, worker) not in found:
            raise BiaslyError(
                f"{table.path.name} has no column answerForQ{question}.Worker{worker}.\n"
                "Each annotator needs a score (Q1) and a confidence (Q2)."
            )
    return [(found["1", worker], found["2", worker]) for worker in workers]


def read_ballots(table: Table, row: Row, keys: VoteKeys) -> list[Vote | None]:
    """None for an annotator who left both cells blank."""
    return [
        read_vote(table, row, score, confidence)
        if any(as_text(row.cells.get(key)).strip() for key in (score, confidence))
        else None
        for score, confidence in keys
    ]


def read_vote(table: Table, row: Row, score_key: str, confidence_key: str) -> Vote:
    return Vote(
        _whole(table, row, score_key, SCORES), _whole(table, row, confidence_key, CONFIDENCES)
    )


def vote_columns(annotators: int) -> list[str]:
    """Every score, then every confidence."""
    return [f"answerForQ{q}.Worker{n}" for q in (1, 2) for n in range(1, annotators + 1)]


def _whole(table: Table, row: Row, key: str, allowed: range) -> int:
    with suppress(ValueError):
        if (number := float(as_text(row.cells.get(key)).replace(",", "."))) in allowed:
            return int(number)
    raise table.error_at(
        row, f'"{key}" is not a whole number from 0 to {allowed[-1]}.\nCorrect that cell.'
    )
