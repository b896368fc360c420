"""Messages that wait to be sent. Each is stored with its cause, and deleted once it has arrived."""

import time
import uuid
from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, exists, func, insert, select, update

from biasly.database.sql import AnyRow
from biasly.review.store.database import ReviewStore
from biasly.review.store.records import iso_time
from biasly.review.store.schema import outbox

WEBHOOK = "webhook"
LEASE_SECONDS = 30  # after this, a message whose sender has died is taken by another
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 1, 3600
_MAX_ATTEMPTS = 180  # about a week


class Backlog(NamedTuple):
    destination: str
    messages: int
    error: str | None


def add(
    connection: Connection,
    destination: str,
    subject: str,
    payload: Mapping[str, Any],
    delay: float = 0,
) -> None:
    row = {"destination": destination, "subject": subject, "payload": payload, "attempts": 0}
    connection.execute(insert(outbox), row | {"key": uuid.uuid4().hex, "due": time.time() + delay})


def announce(
    connection: Connection, store: ReviewStore, item: AnyRow, event: str, moderator: str | None
) -> None:
    """Tell the site what has become of an item, if it has a webhook."""
    if store.has_webhook:
        data = {
            "id": item.id,
            "status": item.status,
            "text_sha256": item.digest,
            "moderator": moderator,
            "platform": item.platform,
        }
        payload = {"type": f"item.{event}", "timestamp": iso_time(time.time()), "data": data}
        add(connection, WEBHOOK, item.id, payload)


def lease_next(store: ReviewStore, destination: str) -> AnyRow | None:
    """Take the message that has been due longest, of those that are first for their item."""
    earlier = outbox.alias()
    is_behind = exists().where(
        earlier.c.subject == outbox.c.subject,
        earlier.c.destination == destination,
        earlier.c.number < outbox.c.number,
    )
    query = select(outbox).filter_by(destination=destination).order_by(outbox.c.due).limit(1)
    query = query.where(outbox.c.due <= time.time(), ~is_behind)
    with store.connect() as connection:  # an idle sender takes no write lock
        if not connection.execute(query).first():
            return None
    with store.writing() as connection:
        if message := connection.execute(query).first():
            lease = {"due": time.time() + LEASE_SECONDS}
            connection.execute(update(outbox).filter_by(number=message.number), lease)
        return message


def settle(store: ReviewStore, message: AnyRow, error: str | None) -> bool:
    """Record an attempt, and return whether there will be another."""
    attempts = message.attempts + 1
    # SQLite reuses the numbers of deleted rows.
    is_this = (outbox.c.number == message.number) & (outbox.c.key == message.key)
    with store.writing() as connection:
        if error is None or attempts >= _MAX_ATTEMPTS:
            connection.execute(delete(outbox).where(is_this))
            return False
        wait = min(_FIRST_RETRY_SECONDS * 2**message.attempts, _LONGEST_RETRY_SECONDS)
        values = {"attempts": attempts, "error": error, "due": time.time() + wait}
        connection.execute(update(outbox).where(is_this), values)
        return True


def retry_now(store: ReviewStore) -> int:
    with store.writing() as connection:
        return connection.execute(update(outbox), {"due": time.time(), "attempts": 0}).rowcount


def backlogs(store: ReviewStore) -> list[Backlog]:
    columns = outbox.c.destination, func.count(), func.max(outbox.c.error)
    with store.connect() as connection:
        rows = connection.execute(select(*columns).group_by(outbox.c.destination))
        return sorted(Backlog(*row) for row in rows)
