"""Hands each sentence to three different annotators, and stores their answers."""

import time
from dataclasses import dataclass
from math import inf
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, delete, insert, select, update

from biasly.corpus.store.context import SentenceContext, load_context
from biasly.corpus.store.priorities import STARTED
from biasly.corpus.store.schema import holds, judgements, sentences, skips
from biasly.corpus.store.slots import free_expired_holds, free_slots, hold_slots, recount_slots
from biasly.measures.votes import Vote

Position = tuple[float, int]  # in an annotator's history: a time, and then a sentence's id

_ME = sa.bindparam("annotator", type_=sa.Integer)
_NEXT_SENTENCE = (
    select(sentences.c.id)
    .where(
        sa.text("places > 0"),  # a literal, since a parameter would not match the partial index
        # These are in that index too, so someone far ahead of the rest passes their own quickly.
        sentences.c.min_annotator.is_distinct_from(_ME),
        sentences.c.max_annotator.is_distinct_from(_ME),
        ~sa.exists().where(skips.c.sentence_id == sentences.c.id, skips.c.annotator_id == _ME),
    )
    .order_by(sentences.c.priority, sentences.c.id)
    .limit(1)
)
_TOO_LATE = (
    "That sentence went to someone else, or was deleted, while you were away. "
    "Your answer to it was not kept."
)
_CONFLICT = (
    'You have answered this sentence "{}", perhaps in another tab. '
    "Save again to replace that answer, or go forward to keep it."
)


@dataclass(frozen=True)
class Task:
    """What the page shows next. It has nothing of the model's opinion, or of anyone else's."""

    sentence: int | None  # None if nothing is waiting
    context: SentenceContext | None
    judged: int  # how many sentences this annotator has answered
    previous: int | None  # the sentence that they answered or skipped before this one
    is_past: bool  # they have answered or skipped this one already
    saved: str  # their stored answer, such as "3 8 racism sexism", or empty
    notice: str | None  # why their last answer was refused


class AnnotatorQueue:
    """One annotator's side of the queue, within a write transaction. Each call is idempotent.

    Their answers and skips form a history, in which they can step back and forward. An answer is
    only ever replaced by another, and keeps its position.
    """

    def __init__(self, connection: Connection, annotator: int, hold_seconds: float) -> None:
        self._db, self._annotator, self._hold_seconds = connection, annotator, hold_seconds
        free_expired_holds(connection)

    def open(self, sentence: int | None = None, notice: str | None = None) -> Task:
        """Reopen a sentence from their history. For any other id, give the one that is waiting."""
        position = self._position(sentence) if sentence else None
        renew = update(holds).filter_by(annotator_id=self._annotator).returning(holds.c.sentence_id)
        held = self._db.scalar(renew, {"until": time.time() + self._hold_seconds})
        sentence = sentence if position else held or self._hold_next()
        judged = select(sa.func.count()).where(judgements.c.annotator_id == self._annotator)
        return Task(
            sentence,
            load_context(self._db, sentence) if sentence else None,
            self._db.execute(judged).scalar_one(),
            previous=self._neighbour(position or (inf, 0), later=False),
            is_past=bool(position),
            saved=self._saved_answer(sentence) if sentence and position else "",
            notice=notice,
        )

    def judge(self, sentence: int, vote: Vote, kinds: str, replaces: str = "") -> Task:
        """`replaces` is the saved answer that the page showed, so none is overwritten unseen."""
        mine, answer = self._mine(sentence), {**vote._asdict(), "kinds": kinds}
        has_slot = select(sentences.c.open_slots > 0).where(sentences.c.id == sentence)
        if saved := self._saved_answer(sentence):
            if saved not in (replaces, _format_answer(*vote, kinds)):
                return self.open(sentence, _CONFLICT.format(saved))
            self._db.execute(update(judgements).filter_by(**mine), answer)
        elif free_slots(self._db, holds, **mine) or self._db.scalar(has_slot):
            skipped = self._db.scalar(delete(skips).filter_by(**mine).returning(skips.c.made))
            self._db.execute(insert(judgements), mine | answer | {"made": skipped or time.time()})
            recount_slots(self._db, [sentence])
        else:
            return self.open(notice=_TOO_LATE)
        return self._open_after(sentence)

    def skip(self, sentence: int) -> Task:
        """Move on without answering. A saved answer stays as it is."""
        free_slots(self._db, holds, **self._mine(sentence))
        exists = self._db.scalar(select(sentences.c.id).filter_by(id=sentence))
        if exists and not self._position(sentence):
            self._db.execute(insert(skips), self._mine(sentence) | {"made": time.time()})
        return self._open_after(sentence)

    def _open_after(self, sentence: int) -> Task:
        position = self._position(sentence)
        return self.open(self._neighbour(position, later=True) if position else None)

    def _hold_next(self) -> int | None:
        sentence: int | None = self._db.scalar(_NEXT_SENTENCE, {"annotator": self._annotator})
        if sentence:
            hold_slots(self._db, [sentence], self._annotator, 1, self._hold_seconds)
            self._db.execute(update(sentences).filter_by(id=sentence).values(priority=STARTED))
        return sentence

    def _position(self, sentence: int) -> Position | None:
        for table in (judgements, skips):
            if made := self._db.scalar(select(table.c.made).filter_by(**self._mine(sentence))):
                return made, sentence
        return None

    def _neighbour(self, position: Position, *, later: bool) -> int | None:
        """The sentence just before or after that position in their history."""
        nearest: list[Any] = []
        for table in (judgements, skips):
            columns = table.c.made, table.c.sentence_id
            beyond = sa.tuple_(*columns) > position if later else sa.tuple_(*columns) < position
            query = select(*columns).filter_by(annotator_id=self._annotator).where(beyond)
            order = columns if later else map(sa.desc, columns)
            nearest += map(tuple, self._db.execute(query.order_by(*order).limit(1)))
        return (min if later else max)(nearest)[1] if nearest else None

    def _saved_answer(self, sentence: int) -> str:
        query = select(*judgements.c["score", "confidence", "kinds"])
        answer = self._db.execute(query.filter_by(**self._mine(sentence))).first()
        return _format_answer(*answer) if answer else ""

    def _mine(self, sentence: int) -> dict[str, Any]:
        return {"sentence_id": sentence, "annotator_id": self._annotator}


def _format_answer(score: int, confidence: int, kinds: str | None) -> str:
    return f"{score} {confidence} {kinds or ''}".strip()
