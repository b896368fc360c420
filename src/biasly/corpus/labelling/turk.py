"""A batch for Amazon Mechanical Turk, with its task template, and the results that come back."""

import json
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqlalchemy import bindparam, delete, func, insert, select

from biasly.corpus.answers import FIRST_BIASED_SCORE, KINDS, Answer, spelled_kinds
from biasly.corpus.biascorp import read_vote
from biasly.corpus.labelling.wording import filled
from biasly.corpus.store.annotators import CROWD, annotator_ids
from biasly.corpus.store.batches import batched, rows_where
from biasly.corpus.store.context import Passage, passage_of
from biasly.corpus.store.database import Corpus
from biasly.corpus.store.intake import Intake
from biasly.corpus.store.judgements import add_judgements, recount, remove
from biasly.corpus.store.queue import release_lapsed
from biasly.corpus.store.schema import JUDGES, holds, judgements, sentences
from biasly.errors import BiaslyError
from biasly.tables import Column, Kind, Layout, Row, Table, write_table
from biasly.tables.cells import as_text
from biasly.tables.output import replacing
from biasly.tables.text_column import folded

# Turk pastes cells into its page as they are, and refuses emoji. Spreadsheets run formulas.
_UNSAFE = re.compile(r"[^A-Za-z0-9 .,!?:;()/]")
_KEY = re.compile(r"s([0-7][\da-f]{15})")
_WORKER = re.compile(r"\w{1,64}", re.ASCII)
_OF_AN_ASSIGNMENT = ("WorkerId", "AssignmentStatus", "Input.key")
_ASKED = ("score", "confidence", "kind")


def write_batch(corpus: Corpus, path: Path, template: Path, size: int, days: float) -> int:
    """The next sentences that nobody has begun. Our own page leaves them alone for `days`."""
    untouched = select(sentences.c.id, sentences.c.key).filter_by(places=JUDGES)
    with corpus.writing() as connection:
        release_lapsed(connection)
        query = untouched.order_by(sentences.c.priority, sentences.c.id).limit(size)
        if not (chosen := connection.execute(query).all()):
            raise BiaslyError("Every sentence is labelled, begun or in a batch. Collect more.")
        hold = {"annotator_id": annotator_ids(connection, [CROWD])[CROWD], "places": JUDGES}
        holding = insert(holds).values(**hold, until=time.time() + days * 86_400)
        connection.execute(holding, [{"sentence_id": row.id} for row in chosen])
        recount(connection, (row.id for row in chosen))
        rows = (_task(row.key, passage_of(connection, row.id)) for row in chosen)
        columns = tuple(Column(key, key, Kind.TEXT) for key in ("key", *Passage._fields))
        with replacing(template) as draft:
            draft.write_text(filled("task.html"), "utf-8")
        write_table(path, Layout(columns, len(chosen), 0), rows)
    return len(chosen)


def is_a_batch(table: Table) -> bool:
    return [folded(column.key) for column in table.layout.columns] == ["key", *Passage._fields]


def holds_results(table: Table) -> bool:
    names = {folded(column.key) for column in table.layout.columns}
    return len(names.intersection(map(folded, _OF_AN_ASSIGNMENT))) > 1


def read_results(table: Table) -> Iterator[tuple[int, Answer, bool]]:
    """Each assignment's sentence key and answer, and whether it was rejected."""
    keys = {folded(column.key): column.key for column in table.layout.columns}
    packed = keys.get("answer.taskanswers")
    for name in (*_OF_AN_ASSIGNMENT, *(f"Answer.{name}" for name in _ASKED if not packed)):
        if folded(name) not in keys:
            raise BiaslyError(
                f"{table.path.name} has no column {name}.\n"
                "Give the results of a batch and template from: biasly corpus turk"
            )
    for row in table.rows():
        cells = {name: as_text(row.cells.get(key)).strip() for name, key in keys.items()}
        key, worker = _KEY.fullmatch(cells["input.key"].lower()), cells["workerid"]
        if not (key and _WORKER.fullmatch(worker)):
            raise table.error_at(
                row, "Input.key or WorkerId was changed.\nDownload the file again."
            )
        said: dict[str, Any] = {name: cells.get(f"answer.{name}") for name in _ASKED}
        try:
            said |= json.loads(cells["answer.taskanswers"])[0] if packed else {}
        except (ValueError, LookupError, TypeError):
            raise table.error_at(row, f'"{packed}" is damaged.\nDownload the file again.') from None
        is_rejected = cells["assignmentstatus"].lower() == "rejected"
        if is_rejected:  # perhaps for being blank
            said |= {"score": 0, "confidence": 0}
        try:
            vote = read_vote(table, Row(row.number, said), "score", "confidence")
        except BiaslyError:
            problem = "the worker's score or confidence is blank or off the scale."
            advice = "Reject that assignment and download the file again, or remove the row."
            raise table.error_at(row, f"{problem}\n{advice}") from None
        named = [kind for kind in KINDS if kind in as_text(said["kind"]).lower()]
        # Turk's form cannot insist on a kind, and a score without one is still hate.
        kinds = spelled_kinds(vote.score, named) or "other" * (vote.score >= FIRST_BIASED_SCORE)
        yield int(key[1], 16), Answer(f"turk {worker}", vote, kinds), is_rejected


def import_results(intake: Intake, table: Table) -> None:
    tally = intake.tally
    for batch in batched(list(read_results(table))):  # all are checked before any is stored
        with intake.corpus.writing() as connection:
            query = select(sentences.c.key, sentences.c.id)
            found = rows_where(connection, query, sentences.c.key, (key for key, _, _ in batch))
            ids = {row.key: row.id for row in found}
            people = annotator_ids(connection, [CROWD, *(one.annotator for _, one, _ in batch)])
            accepted = []
            for key, answer, is_rejected in batch:
                if key not in ids:
                    tally["answers left out, since their sentence is not in this corpus"] += 1
                elif is_rejected:
                    theirs = {"sentence_id": ids[key], "annotator_id": people[answer.annotator]}
                    was_stored = remove(connection, judgements, **theirs)
                    tally[f"judgements {'taken' if was_stored else 'left'} out as rejected"] += 1
                else:
                    accepted.append((ids[key], answer))
            add_judgements(connection, accepted, tally)
            filled_places = select(func.count()).where(
                judgements.c.sentence_id == bindparam("which")
            )
            done = delete(holds).where(
                holds.c.sentence_id == bindparam("which"),
                holds.c.annotator_id == people[CROWD],
                filled_places.scalar_subquery() >= JUDGES,
            )
            if ids:
                connection.execute(done, [{"which": number} for number in ids.values()])
                recount(connection, ids.values())


def _task(key: int, passage: Passage) -> Row:
    shown = passage._replace(parent=passage.parent and f"In reply to: {passage.parent}")
    cells = {
        # A cell may not be empty, and a reader would trim its spaces.
        part: re.sub("^ | $", "&#32;", _UNSAFE.sub(lambda found: f"&#{ord(found[0])};", text))
        or "&#8203;"
        for part, text in shown._asdict().items()
    }
    return Row(0, {"key": f"s{key:016x}", **cells})
