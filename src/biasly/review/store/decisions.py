"""Moderators' decisions. Each is stored with its event and its webhook in one transaction."""

import time

from sqlalchemy import Connection, select

from biasly.database.sql import AnyRow
from biasly.review.store import outbox
from biasly.review.store.database import ConflictError, ReviewStore
from biasly.review.store.moderators import has_colleague
from biasly.review.store.records import Action, Status, add_event, change_item, current_item
from biasly.review.store.schema import contents, events

STATUS_AFTER = {"approve": Status.APPROVED, "remove": Status.REMOVED}
_RESTORED_BY_UNDO = ("status", "moderator", "decided")


def decide(
    store: ReviewStore,
    item_id: str,
    status: Status,
    moderator: str,
    digest: str | None = None,
    overrule: bool = False,
) -> None:
    """Decide an id's latest text. Repeating a decision changes nothing."""
    with store.writing() as connection:
        item = current_item(connection, item_id)
        if digest not in (None, item.digest):
            raise ConflictError("The comment has been edited since. Decide on its new text.")
        if item.moderator and not item.is_waiting:
            if item.status == status:
                return
            if item.moderator != moderator and not overrule:
                raise ConflictError(
                    f'Another moderator has already {item.status} this item. Add "overrule": true '
                    "to replace their decision."
                )
        record(connection, store, item, status, moderator)


def record(
    connection: Connection, store: ReviewStore, item: AnyRow, status: Status, moderator: str
) -> None:
    is_own_appeal = item.is_waiting and item.is_appealed and item.moderator == moderator
    if is_own_appeal and has_colleague(connection, moderator):
        raise ConflictError("This is an appeal against your decision, so another must decide it.")
    previous = {name: getattr(item, name) for name in _RESTORED_BY_UNDO}
    values = {
        "status": status.value,
        "moderator": moderator,
        "decided": item.decided or time.time(),
    }
    item = change_item(connection, item.number, is_waiting=False, **values)
    add_event(connection, item.number, Action(status), moderator=moderator, previous=previous)
    outbox.announce(connection, store, item, status, moderator)


def undo(connection: Connection, store: ReviewStore, item: AnyRow, moderator: str) -> None:
    """Put an item back in the queue as it was, if the last thing done to it was this decision."""
    query = select(events).filter_by(item=item.number).order_by(events.c.number.desc())
    last = connection.execute(query.limit(1)).first()
    if not (last and last.previous and last.moderator == moderator and item.is_current):
        raise ConflictError("That cannot be undone, since the item has changed. See the history.")
    if not connection.scalar(select(contents.c.item).filter_by(item=item.number)):
        raise ConflictError("That cannot be undone, since the item's text has expired.")
    item = change_item(connection, item.number, is_waiting=True, **last.previous)
    add_event(connection, item.number, Action.UNDONE, moderator=moderator)
    outbox.announce(connection, store, item, "reopened", moderator)
