"""Batches that are labelled in another tool: reserving their sentences, and storing the results."""

import re
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, insert, select, update

from biasly.corpus.answers import FIRST_BIASED_SCORE, Answer, spelled_kinds
from biasly.corpus.store.annotators import CROWD, annotator_ids
from biasly.corpus.store.batches import batched, rows_where
from biasly.corpus.store.intake import Intake
from biasly.corpus.store.judgements import add_judgements, recount, remove
from biasly.corpus.store.priorities import STARTED
from biasly.corpus.store.queue import release_lapsed
from biasly.corpus.store.schema import JUDGES, holds, judgements, sentences
from biasly.errors import BiaslyError
from biasly.measures.votes import CONFIDENCES, SCORES, Vote
from biasly.tables.cells import as_text
from biasly.tables.schema import Cell


class Result(NamedTuple):
    sentence_key: int
    answer: Answer
    is_rejected: bool = False


def format_key(key: int) -> str:
    """As text, since JavaScript and spreadsheets would round so large a number."""
    return f"s{key:016x}"


def parse_key(text: str) -> int | None:
    return int(text[1:], 16) if re.fullmatch(r"s[0-7][\da-f]{15}", text.lower()) else None


def parse_vote(score: Cell, confidence: Cell) -> Vote:
    numbers = float(as_text(score)), float(as_text(confidence))
    if numbers[0] not in SCORES or numbers[1] not in CONFIDENCES:
        raise ValueError
    return Vote(*map(int, numbers))


def kinds_or_other(score: int, kinds: Iterable[str]) -> str:
    """Other tools may not insist on a kind, and a biased score without one is still hate."""
    return spelled_kinds(score, kinds) or "other" * (score >= FIRST_BIASED_SCORE)


def reserve_batch(connection: Connection, size: int, days: float) -> dict[int, int]:
    """Keep the next untouched sentences out of our own queue, and return their keys by id."""
    release_lapsed(connection)
    untouched = select(sentences.c.id, sentences.c.key).filter_by(places=JUDGES)
    query = untouched.order_by(sentences.c.priority, sentences.c.id).limit(size)
    if not (keys := dict(connection.execute(query).all())):
        raise BiaslyError("Every sentence is labelled, begun or in a batch. Collect more.")
    hold = {"annotator_id": annotator_ids(connection, [CROWD])[CROWD], "places": JUDGES}
    holding = insert(holds).values(**hold, until=time.time() + days * 86_400)
    connection.execute(holding, [{"sentence_id": sentence} for sentence in keys])
    recount(connection, keys)
    return keys


def import_results(intake: Intake, results: Sequence[Result]) -> None:
    tally = intake.tally
    for batch in batched(results):
        with intake.corpus.writing() as connection:
            query, keys = select(*sentences.c["key", "id"]), (one.sentence_key for one in batch)
            ids = dict(rows_where(connection, query, sentences.c.key, keys))
            people = annotator_ids(connection, [CROWD, *(one.answer.annotator for one in batch)])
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
            _release_finished(connection, people[CROWD], list(ids.values()))


def _release_finished(connection: Connection, holder: int, ids: list[int]) -> None:
    """The others count as begun, so they come first once the batch lets them go."""
    judged = select(func.count()).where(judgements.c.sentence_id == holds.c.sentence_id)
    finished = holds.c.sentence_id.in_(ids), judged.scalar_subquery() >= JUDGES
    connection.execute(delete(holds).filter_by(annotator_id=holder).where(*finished))
    connection.execute(update(sentences).where(sentences.c.id.in_(ids)).values(priority=STARTED))
    recount(connection, ids)
