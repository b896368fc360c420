"""Reads the results of old batches from Amazon Mechanical Turk, which has closed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from biasly.corpus.judgement import Judgement, join_kinds
from biasly.corpus.labelling.external import BatchResult, parse_key, parse_vote
from biasly.errors import BiaslyError
from biasly.measures.votes import Vote
from biasly.tables import Table
from biasly.tables.cells import as_text
from biasly.tables.text_column import normalise_name

_WORKER_ID = re.compile(r"\w{1,64}", re.ASCII)
_ASSIGNMENT_COLUMNS = ("WorkerId", "AssignmentStatus", "Input.key")
_QUESTIONS = ("score", "confidence", "kind")


def has_results(table: Table) -> bool:
    """The batch itself is refused, since its escaped cells would be imported as texts."""
    names = [normalise_name(column.key) for column in table.layout.columns]
    if names == ["key", "parent", "before", "sentence", "after"]:
        raise BiaslyError(f"{table.path.name} is a batch for Turk. Import its results instead.")
    return len({*names}.intersection(map(normalise_name, _ASSIGNMENT_COLUMNS))) > 1


def read_results(table: Table) -> Iterator[BatchResult]:
    """Turk gave the answers either a column each, or as JSON in Answer.taskAnswers."""
    keys = {normalise_name(column.key): column.key for column in table.layout.columns}
    is_json = "answer.taskanswers" in keys
    for name in (*_ASSIGNMENT_COLUMNS, *(f"Answer.{name}" for name in _QUESTIONS if not is_json)):
        if normalise_name(name) not in keys:
            raise BiaslyError(f"{table.path.name} has no column {name}. Use the file from Turk.")
    for row in table.rows():
        cells = {name: as_text(row.cells.get(key)).strip() for name, key in keys.items()}
        answer: dict[str, Any] = {name: cells.get(f"answer.{name}") for name in _QUESTIONS}
        is_rejected = cells["assignmentstatus"].lower() == "rejected"  # perhaps for being blank
        try:
            key = parse_key(cells["input.key"])
            answer |= json.loads(cells["answer.taskanswers"])[0] if is_json else {}
            vote = Vote(0, 0) if is_rejected else parse_vote(answer["score"], answer["confidence"])
            if not _WORKER_ID.fullmatch(cells["workerid"]):
                raise ValueError
        except (LookupError, TypeError, ValueError):
            problem = "its Input.key, WorkerId, score or confidence is blank or damaged."
            raise table.error_at(row, f"{problem}\nCorrect that row, or remove it.") from None
        kinds = join_kinds(vote.score, as_text(answer["kind"]).lower().split())
        yield BatchResult(key, Judgement(f"turk {cells['workerid']}", vote, kinds), is_rejected)
