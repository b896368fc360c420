"""Reserves sentences for a batch that another tool will label, and stores its results."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, func, select, update

from biasly.corpus.judgement import Judgement
from biasly.corpus.store.annotators import BATCH_HOLDER, get_or_create_ids
from biasly.corpus.store.ingest import Ingestor
from biasly.corpus.store.judgements import add_judgements
from biasly.corpus.store.priorities import STARTED
from biasly.corpus.store.schema import JUDGEMENTS_PER_SENTENCE, holds, judgements, sentences
from biasly.corpus.store.slots import free_expired_holds, free_slots, hold_slots
from biasly.database.sql import batched, ids_by_key
from biasly.errors import BiaslyError
from biasly.measures.votes import CONFIDENCES, SCORES, Vote
from biasly.tables.cells import as_text
from biasly.tables.schema import Cell


class BatchResult(NamedTuple):
    sentence_key: int
    judgement: Judgement
    is_rejected: bool = False


def parse_key(text: str) -> int:
    """Batches hold a key as text, since JavaScript and spreadsheets would round the number."""
    if not re.fullmatch(r"s[0-7][\da-f]{15}", text.lower()):
        raise ValueError
    return int(text[1:], 16)


def parse_vote(score: Cell, confidence: Cell) -> Vote:
    numbers = float(as_text(score)), float(as_text(confidence))
    if numbers[0] not in SCORES or numbers[1] not in CONFIDENCES:
        raise ValueError
    return Vote(*map(int, numbers))


def reserve_batch(connection: Connection, size: int, days: float) -> dict[int, str]:
    """Keep the next untouched sentences out of our own queue, and return their keys by id."""
    free_expired_holds(connection)
    untouched = select(*sentences.c["id", "key"]).filter_by(open_slots=JUDGEMENTS_PER_SENTENCE)
    query = untouched.order_by(sentences.c.priority, sentences.c.id).limit(size)
    if not (keys := {row.id: f"s{row.key:016x}" for row in connection.execute(query)}):
        raise BiaslyError("Every sentence is labelled, begun or in a batch. Collect more.")
    holder = get_or_create_ids(connection, [BATCH_HOLDER])[BATCH_HOLDER]
    hold_slots(connection, keys, holder, JUDGEMENTS_PER_SENTENCE, days * 86_400)
    return keys


def import_results(ingestor: Ingestor, results: Sequence[BatchResult]) -> None:
    counts = ingestor.counts
    for batch in batched(results):
        with ingestor.corpus.writing() as connection:
            ids = ids_by_key(connection, sentences, (result.sentence_key for result in batch))
            names = [BATCH_HOLDER, *(result.judgement.annotator for result in batch)]
            annotator_ids, accepted = get_or_create_ids(connection, names), []
            for key, judgement, is_rejected in batch:
                if key not in ids:
                    counts["answers left out, since their sentence is not in this corpus"] += 1
                elif is_rejected:
                    who = annotator_ids[judgement.annotator]
                    taken = free_slots(
                        connection, judgements, sentence_id=ids[key], annotator_id=who
                    )
                    counts[f"judgements {'taken' if taken else 'left'} out as rejected"] += 1
                else:
                    accepted.append((ids[key], judgement))
            add_judgements(connection, accepted, counts)
            _release_finished(connection, annotator_ids[BATCH_HOLDER], list(ids.values()))


def _release_finished(connection: Connection, holder: int, ids: list[int]) -> None:
    """The unfinished ones count as begun, so they come first when their hold expires."""
    judged = select(func.count()).where(judgements.c.sentence_id == holds.c.sentence_id)
    is_finished = judged.scalar_subquery() >= JUDGEMENTS_PER_SENTENCE
    free_slots(connection, holds, holds.c.sentence_id.in_(ids), is_finished, annotator_id=holder)
    connection.execute(update(sentences).where(sentences.c.id.in_(ids)).values(priority=STARTED))
