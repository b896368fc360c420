"""Each sentence has three slots, which judgements fill and holds reserve."""

import time
from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, delete, func, select, update

from biasly.corpus.store.schema import JUDGEMENTS_PER_SENTENCE, holds, judgements, sentences
from biasly.database.sql import batched


def _per_sentence(table: Table, aggregate: ColumnElement[Any]) -> ColumnElement[Any]:
    return select(aggregate).where(table.c.sentence_id == sentences.c.id).scalar_subquery()


_RECOUNT = update(sentences).values(
    open_slots=JUDGEMENTS_PER_SENTENCE
    - _per_sentence(judgements, func.count())
    - _per_sentence(holds, func.coalesce(func.sum(holds.c.slots), 0)),
    min_annotator=_per_sentence(judgements, func.min(judgements.c.annotator_id)),
    max_annotator=_per_sentence(judgements, func.max(judgements.c.annotator_id)),
)


def recount_slots(connection: Connection, sentence_ids: Iterable[int]) -> None:
    """The count is recomputed rather than incremented, so it cannot drift."""
    for batch in batched(sorted(set(sentence_ids))):
        connection.execute(_RECOUNT.where(sentences.c.id.in_(batch)))


def hold_slots(
    connection: Connection, sentence_ids: Collection[int], holder: int, slots: int, seconds: float
) -> None:
    hold = holds.insert().values(annotator_id=holder, slots=slots, until=time.time() + seconds)
    connection.execute(hold, [{"sentence_id": sentence} for sentence in sentence_ids])
    recount_slots(connection, sentence_ids)


def free_slots(
    connection: Connection, table: Table, *where: ColumnElement[bool], **equal: int
) -> int:
    """Delete the matching judgements or holds, and return how many there were."""
    statement = delete(table).where(*where).filter_by(**equal).returning(table.c.sentence_id)
    recount_slots(connection, freed := connection.scalars(statement).all())
    return len(freed)


def free_expired_holds(connection: Connection) -> None:
    free_slots(connection, holds, holds.c.until < time.time())
