"""Deletes texts whose time is up, with all else that their authors and readers wrote."""

import time

from sqlalchemy import delete, select, update

from biasly.review.store import outbox
from biasly.review.store.database import ReviewStore
from biasly.review.store.records import Action, add_event, change_item
from biasly.review.store.schema import contents, events, items

_BATCH = 100  # so that new items never wait long for the write lock


def expire(store: ReviewStore) -> int:
    """Delete one batch, and return its size. An undecided item keeps its status."""
    query = select(items).join(contents).where(contents.c.expires <= time.time()).limit(_BATCH)
    with store.connect() as connection:
        if not connection.execute(query).first():
            return 0
    with store.writing() as connection:
        due = connection.execute(query).all()
        numbers = [item.number for item in due]
        connection.execute(delete(contents).where(contents.c.item.in_(numbers)))
        erased = {"reporter": None, "note": None}
        connection.execute(update(events).where(events.c.item.in_(numbers)), erased)
        for item in due:
            if item.is_waiting:
                change_item(connection, item.number, is_waiting=False)
                add_event(connection, item.number, Action.EXPIRED)
                outbox.announce(connection, store, item, "expired", None)
    if store.is_sqlite:
        _empty_write_ahead_log(store)
    return len(due)


def _empty_write_ahead_log(store: ReviewStore) -> None:
    """It has copies of the texts. Waiting for a long reader would hold up every writer."""
    with store.connect() as connection:
        connection.exec_driver_sql("PRAGMA busy_timeout=0")
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        connection.invalidate()  # or the pool would hand out a connection that never waits
