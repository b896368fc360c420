"""Hands each sentence to three different people, and takes their answers."""

import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Integer, bindparam, delete, exists, func, insert, select, update
from sqlalchemy import text as literal_sql

from biasly.corpus.store.context import Passage, passage_of
from biasly.corpus.store.database import Corpus, insert_new
from biasly.corpus.store.judgements import recount, remove
from biasly.corpus.store.priorities import STARTED
from biasly.corpus.store.schema import holds, judgements, sentences, skips
from biasly.errors import BiaslyError
from biasly.measures.votes import Vote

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


@dataclass(frozen=True)
class Turn:
    """All that an annotator may see: nothing of the model's opinion, or of anyone else's."""

    sentence: int | None  # None when there is nothing for them
    passage: Passage | None
    judged: int
    last: int | None  # the sentence that undo would bring back
    withdrawn: dict[str, Any] | None = None  # their own answer, after an undo


@dataclass(frozen=True)
class Queue:
    """One annotator's view. Each step gives the next turn, and is safe to send twice."""

    corpus: Corpus
    annotator: int
    hold_seconds: float

    def turn(self) -> Turn:
        with self.corpus.writing() as connection:
            return self._turn(connection)

    def judge(self, sentence: int, vote: Vote, kinds: str) -> Turn:
        with self.corpus.writing() as connection:
            release_lapsed(connection)
            mine = self._mine(sentence)
            had_place = sum(remove(connection, table, **mine) for table in (holds, judgements))
            if not (had_place or _has_place(connection, sentence)):
                raise TooLateError(
                    "That sentence went to someone else, or was deleted, while you were away. "
                    "Your answer to it was not kept."
                )
            remove(connection, skips, **mine)
            answer = {**vote._asdict(), "kinds": kinds, "made": time.time()}
            connection.execute(insert(judgements), mine | answer)
            recount(connection, [sentence])
            return self._turn(connection)

    def skip(self, sentence: int) -> Turn:
        with self.corpus.writing() as connection:
            remove(connection, holds, **self._mine(sentence))
            if connection.scalar(select(sentences.c.id).filter_by(id=sentence)):
                insert_new(connection, skips, [self._mine(sentence) | {"made": time.time()}])
            return self._turn(connection)

    def undo(self, sentence: int) -> Turn:
        with self.corpus.writing() as connection:
            release_lapsed(connection)
            answer = select(judgements.c.score, judgements.c.confidence, judgements.c.kinds)
            earlier = connection.execute(answer.filter_by(**self._mine(sentence))).first()
            remove(connection, holds, annotator_id=self.annotator)
            for table in (judgements, skips):
                remove(connection, table, **self._mine(sentence))
            if earlier or _has_place(connection, sentence):
                self._hold(connection, sentence)
                return self._turn(connection, earlier._asdict() if earlier else None)
            return self._turn(connection)

    def _turn(self, connection: Connection, withdrawn: dict[str, Any] | None = None) -> Turn:
        release_lapsed(connection)
        mine = {"annotator_id": self.annotator}
        renewal = update(holds).filter_by(**mine).values(until=time.time() + self.hold_seconds)
        sentence = connection.scalar(renewal.returning(holds.c.sentence_id))
        if not sentence and (sentence := connection.scalar(_NEXT, {"annotator": self.annotator})):
            self._hold(connection, sentence)
        judged = select(func.count()).where(judgements.c.annotator_id == self.annotator)
        latest = [
            tuple(row)
            for table in (judgements, skips)
            for row in connection.execute(
                select(table.c.made, table.c.sentence_id)
                .filter_by(**mine)
                .order_by(table.c.made.desc())
                .limit(1)
            )
        ]
        return Turn(
            sentence,
            passage_of(connection, sentence) if sentence else None,
            connection.execute(judged).scalar_one(),
            max(latest)[1] if latest else None,
            withdrawn,
        )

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


def _has_place(connection: Connection, sentence: int) -> bool:
    return (connection.scalar(select(sentences.c.places).filter_by(id=sentence)) or 0) > 0
