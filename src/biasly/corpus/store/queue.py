"""Hands each sentence to three different people, and takes their answers."""

import time
from dataclasses import dataclass
from math import inf
from typing import Any

from sqlalchemy import (
    Connection,
    Integer,
    bindparam,
    delete,
    desc,
    exists,
    func,
    insert,
    select,
    tuple_,
    update,
)
from sqlalchemy import text as literal_sql

from biasly.corpus.store.context import Passage, passage_of
from biasly.corpus.store.database import Corpus
from biasly.corpus.store.judgements import recount, remove
from biasly.corpus.store.priorities import STARTED
from biasly.corpus.store.schema import holds, judgements, sentences, skips
from biasly.errors import BiaslyError
from biasly.measures.votes import Vote

Position = tuple[float, int]  # in an annotator's history: a time, then a sentence's id

_ME = bindparam("annotator", type_=Integer)
_NEXT = (
    select(sentences.c.id)
    .where(
        literal_sql("places > 0"),  # spelt out, since a partial index is not used for a parameter
        # Read from that index, since someone far ahead of the rest passes thousands of their own.
        sentences.c.first_judge.is_distinct_from(_ME),
        sentences.c.last_judge.is_distinct_from(_ME),
        ~exists().where(skips.c.sentence_id == sentences.c.id, skips.c.annotator_id == _ME),
    )
    .order_by(sentences.c.priority, sentences.c.id)
    .limit(1)
)


class TooLateError(BiaslyError):
    pass


class ConflictError(BiaslyError):
    """The stored answer is not the one that the page meant to replace."""


@dataclass(frozen=True)
class Turn:
    """All that an annotator may see: nothing of the model's opinion, or of anyone else's."""

    sentence: int | None  # None when there is nothing for them
    passage: Passage | None
    judged: int
    previous: int | None  # the sentence that they answered or skipped before this one
    is_past: bool  # they have answered or skipped this one already
    saved: str  # their stored answer, such as "3 8 racism sexism", or empty


@dataclass(frozen=True)
class Queue:
    """One annotator's view. Each step gives the next turn, and is safe to send twice.

    Their answers and skips form a history, in which they can step back and forward. An answer is
    only ever replaced by another, and keeps its position.
    """

    corpus: Corpus
    annotator: int
    hold_seconds: float

    def turn(self, sentence: int | None = None) -> Turn:
        """A sentence from their history, or else the one that is waiting for them."""
        with self.corpus.writing() as connection:
            return self._turn(connection, sentence)

    def judge(self, sentence: int, vote: Vote, kinds: str, replaces: str = "") -> Turn:
        """`replaces` is the saved answer that the page showed."""
        with self.corpus.writing() as connection:
            release_lapsed(connection)
            mine, answer = self._mine(sentence), {**vote._asdict(), "kinds": kinds}
            if saved := self._saved(connection, sentence):
                if saved not in (replaces, _describe(*vote, kinds)):
                    raise ConflictError(
                        f'You have answered this sentence "{saved}", perhaps in another tab. '
                        "Save again to replace that answer, or go forward to keep it."
                    )
                connection.execute(update(judgements).filter_by(**mine), answer)
            elif remove(connection, holds, **mine) or _has_place(connection, sentence):
                made = connection.scalar(delete(skips).filter_by(**mine).returning(skips.c.made))
                connection.execute(
                    insert(judgements), mine | answer | {"made": made or time.time()}
                )
                recount(connection, [sentence])
            else:
                raise TooLateError(
                    "That sentence went to someone else, or was deleted, while you were away. "
                    "Your answer to it was not kept."
                )
            return self._turn_after(connection, sentence)

    def skip(self, sentence: int) -> Turn:
        """Move on without answering. A saved answer stays as it is."""
        with self.corpus.writing() as connection:
            remove(connection, holds, **self._mine(sentence))
            is_stored = connection.scalar(select(sentences.c.id).filter_by(id=sentence))
            if is_stored and not self._position(connection, sentence):
                connection.execute(insert(skips), self._mine(sentence) | {"made": time.time()})
            return self._turn_after(connection, sentence)

    def _turn_after(self, connection: Connection, sentence: int) -> Turn:
        position = self._position(connection, sentence)
        return self._turn(
            connection, position and self._neighbour(connection, position, later=True)
        )

    def _turn(self, connection: Connection, sentence: int | None) -> Turn:
        release_lapsed(connection)
        mine = {"annotator_id": self.annotator}
        renewal = update(holds).filter_by(**mine).values(until=time.time() + self.hold_seconds)
        held = connection.scalar(renewal.returning(holds.c.sentence_id))
        position = self._position(connection, sentence) if sentence else None
        if not position:
            sentence = held or connection.scalar(_NEXT, {"annotator": self.annotator})
            if sentence and not held:
                self._hold(connection, sentence)
        judged = select(func.count()).where(judgements.c.annotator_id == self.annotator)
        return Turn(
            sentence,
            passage_of(connection, sentence) if sentence else None,
            connection.execute(judged).scalar_one(),
            previous=self._neighbour(connection, position or (inf, 0), later=False),
            is_past=bool(position),
            saved=self._saved(connection, sentence) if sentence and position else "",
        )

    def _position(self, connection: Connection, sentence: int) -> Position | None:
        for table in (judgements, skips):
            if made := connection.scalar(select(table.c.made).filter_by(**self._mine(sentence))):
                return made, sentence
        return None

    def _neighbour(self, connection: Connection, position: Position, *, later: bool) -> int | None:
        """The sentence just before or after that position in their history."""
        nearest: list[Any] = []
        for table in (judgements, skips):
            columns = table.c.made, table.c.sentence_id
            beyond = tuple_(*columns) > position if later else tuple_(*columns) < position
            query = select(*columns).filter_by(annotator_id=self.annotator).where(beyond)
            order = columns if later else map(desc, columns)
            nearest += map(tuple, connection.execute(query.order_by(*order).limit(1)))
        return (min if later else max)(nearest)[1] if nearest else None

    def _saved(self, connection: Connection, sentence: int) -> str:
        query = select(*judgements.c["score", "confidence", "kinds"])
        answer = connection.execute(query.filter_by(**self._mine(sentence))).first()
        return _describe(*answer) if answer else ""

    def _hold(self, connection: Connection, sentence: int) -> None:
        hold = {"places": 1, "until": time.time() + self.hold_seconds}
        connection.execute(insert(holds), self._mine(sentence) | hold)
        connection.execute(update(sentences).filter_by(id=sentence).values(priority=STARTED))
        recount(connection, [sentence])

    def _mine(self, sentence: int) -> dict[str, Any]:
        return {"sentence_id": sentence, "annotator_id": self.annotator}


def release_lapsed(connection: Connection) -> None:
    lapsed = delete(holds).where(holds.c.until < time.time()).returning(holds.c.sentence_id)
    recount(connection, connection.scalars(lapsed).all())


def _describe(score: int, confidence: int, kinds: str | None) -> str:
    return f"{score} {confidence} {kinds or ''}".strip()


def _has_place(connection: Connection, sentence: int) -> bool:
    return (connection.scalar(select(sentences.c.places).filter_by(id=sentence)) or 0) > 0
