"""Reads the results of old batches. Amazon Mechanical Turk has closed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from biasly.corpus.answers import KINDS, Answer
from biasly.corpus.labelling.external import Result, kinds_or_other, parse_key, parse_vote
from biasly.errors import BiaslyError
from biasly.tables import Table
from biasly.tables.cells import as_text
from biasly.tables.text_column import normalise_name

_WORKER = re.compile(r"\w{1,64}", re.ASCII)
_OF_AN_ASSIGNMENT = ("WorkerId", "AssignmentStatus", "Input.key")
_ASKED = ("score", "confidence", "kind")


def is_a_batch(table: Table) -> bool:
    names = [normalise_name(column.key) for column in table.layout.columns]
    return names == ["key", "parent", "before", "sentence", "after"]


def holds_results(table: Table) -> bool:
    names = {normalise_name(column.key) for column in table.layout.columns}
    return len(names.intersection(map(normalise_name, _OF_AN_ASSIGNMENT))) > 1


def read_results(table: Table) -> Iterator[Result]:
    keys = {normalise_name(column.key): column.key for column in table.layout.columns}
    packed = keys.get("answer.taskanswers")
    for name in (*_OF_AN_ASSIGNMENT, *(f"Answer.{name}" for name in _ASKED if not packed)):
        if normalise_name(name) not in keys:
            raise BiaslyError(
                f"{table.path.name} has no column {name}.\nGive the results file as Turk wrote it."
            )
    for row in table.rows():
        cells = {name: as_text(row.cells.get(key)).strip() for name, key in keys.items()}
        key, worker = parse_key(cells["input.key"]), cells["workerid"]
        if key is None or not _WORKER.fullmatch(worker):
            raise table.error_at(row, "Input.key or WorkerId was changed.\nUse the original file.")
        said: dict[str, Any] = {name: cells.get(f"answer.{name}") for name in _ASKED}
        try:
            said |= json.loads(cells["answer.taskanswers"])[0] if packed else {}
        except (ValueError, LookupError, TypeError):
            raise table.error_at(row, f'"{packed}" is damaged.\nUse the original file.') from None
        is_rejected = cells["assignmentstatus"].lower() == "rejected"
        if is_rejected:  # perhaps for being blank
            said |= {"score": 0, "confidence": 0}
        try:
            vote = parse_vote(said["score"], said["confidence"])
        except ValueError:
            problem = "the worker's score or confidence is blank or off the scale."
            advice = "Remove that row."
            raise table.error_at(row, f"{problem}\n{advice}") from None
        kinds = kinds_or_other(vote.score, [k for k in KINDS if k in as_text(said["kind"]).lower()])
        yield Result(key, Answer(f"turk {worker}", vote, kinds), is_rejected)
