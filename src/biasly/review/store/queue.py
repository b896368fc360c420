"""One moderator's view of the queue. An item that they have open is shown to nobody else."""

import time
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import Connection, delete, exists, func, insert, select

from biasly.database.sql import AnyRow, insert_or_ignore
from biasly.review.store import decisions
from biasly.review.store.database import ConflictError, ReviewStore
from biasly.review.store.history import item_events
from biasly.review.store.moderators import has_colleague
from biasly.review.store.records import numbered_item
from biasly.review.store.schema import claims, contents, items, skips

CLAIM_SECONDS = 600
MAX_COUNTED = 1000  # counting further would slow each turn

Move = Literal["approve", "remove", "skip", "undo"]


@dataclass(frozen=True, slots=True)
class Turn:
    item: dict[str, Any] | None
    waiting: int
    skipped: int
    conflict: str | None  # why the move was not made


def next_turn(store: ReviewStore, moderator: str, with_skipped: bool = False) -> Turn:
    with store.writing() as connection:
        if with_skipped:
            connection.execute(delete(skips).filter_by(moderator=moderator))
        return _Queue(connection, store, moderator).turn()


def move(store: ReviewStore, moderator: str, number: int, kind: Move) -> Turn:
    """Act on an item, and take the next."""
    with store.writing() as connection:
        queue, item = _Queue(connection, store, moderator), numbered_item(connection, number)
        try:
            if kind == "undo":
                queue.undo(item)
            elif kind == "skip":
                queue.skip(item)
            else:
                queue.decide(item, kind)
        except ConflictError as error:
            return queue.turn(str(error))
        return queue.turn()


def release(store: ReviewStore, moderator: str) -> None:
    with store.writing() as connection:
        connection.execute(delete(claims).filter_by(moderator=moderator))


def count_waiting(connection: Connection, limit: int | None = None) -> int:
    # Without an order, PostgreSQL would read the table from its start, where none are waiting.
    waiting = select(items.c.sort_key).where(items.c.is_waiting).order_by(items.c.sort_key)
    return connection.scalar(select(func.count()).select_from(waiting.limit(limit).subquery())) or 0


class _Queue:
    def __init__(self, connection: Connection, store: ReviewStore, moderator: str) -> None:
        self._connection, self._store, self._moderator = connection, store, moderator
        connection.execute(delete(claims).where(claims.c.until <= time.time()))

    def turn(self, conflict: str | None = None) -> Turn:
        own = self._connection.scalar(select(claims.c.item).filter_by(moderator=self._moderator))
        if number := own or self._gravest():
            self._claim(number)
        skipped = select(func.count()).where(skips.c.moderator == self._moderator)
        return Turn(
            item=self._describe(number) if number else None,
            waiting=count_waiting(self._connection, MAX_COUNTED),
            skipped=self._connection.scalar(skipped) or 0,
            conflict=conflict,
        )

    def decide(self, item: AnyRow, decision: str) -> None:
        status = decisions.STATUS_AFTER[decision]
        if not item.is_waiting and (item.moderator, item.status) == (self._moderator, status):
            return  # a retry, after an answer that was lost
        self._check_available(item)
        decisions.record(self._connection, self._store, item, status, self._moderator)

    def skip(self, item: AnyRow) -> None:
        if item.is_waiting:
            row = {"item": item.number, "moderator": self._moderator}
            insert_or_ignore(self._connection, skips, [row])
            self._connection.execute(delete(claims).filter_by(**row))

    def undo(self, item: AnyRow) -> None:
        own_skip = {"item": item.number, "moderator": self._moderator}
        if self._connection.execute(select(skips).filter_by(**own_skip)).first():
            self._check_available(item)
            self._connection.execute(delete(skips).filter_by(**own_skip))
        else:
            decisions.undo(self._connection, self._store, item, self._moderator)
        self._claim(item.number)

    def _check_available(self, item: AnyRow) -> None:
        holder = self._connection.scalar(select(claims.c.moderator).filter_by(item=item.number))
        if holder not in (None, self._moderator):
            cause = f"{holder} has that comment open now"
        elif not item.is_current:
            cause = "The author edited that comment while it was open"
        elif item.is_waiting:
            return
        elif item.moderator:
            cause = f"{item.moderator} has already {item.status} that comment"
        else:
            cause = "That comment has expired"
        raise ConflictError(f"{cause}, so nothing was changed.")

    def _gravest(self) -> int | None:
        query = select(items.c.number).where(
            items.c.is_waiting,
            ~exists().where(claims.c.item == items.c.number),
            ~exists().where(skips.c.item == items.c.number, skips.c.moderator == self._moderator),
        )
        if has_colleague(self._connection, self._moderator):  # who takes appeals against this one
            query = query.where(items.c.moderator.is_distinct_from(self._moderator))
        query = query.order_by(items.c.sort_key, items.c.number).limit(1)
        number: int | None = self._connection.scalar(query)
        return number

    def _claim(self, number: int) -> None:
        self._connection.execute(delete(claims).filter_by(moderator=self._moderator))
        row = {"moderator": self._moderator, "item": number, "until": time.time() + CLAIM_SECONDS}
        self._connection.execute(insert(claims), row)

    def _describe(self, number: int) -> dict[str, Any]:
        query = select(
            *items.c["number", "id", "status", "is_appealed", "created", "moderator", "platform"],
            *contents.c["text", "author", "url", "thread", "verdict"],
        )
        row = self._connection.execute(query.join(contents).where(items.c.number == number)).one()
        history = [event._asdict() for event in item_events(self._connection, number)]
        return row._asdict() | {"events": history}
