"""What has happened to items: who did what, and when."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, exists, func, select

from biasly.database.sql import AnyRow
from biasly.review.store.database import ReviewStore
from biasly.review.store.records import current_item, iso_time, storable
from biasly.review.store.schema import contents, events, items

PAGE_SIZE = 50
_EXCERPT_LENGTH = 400


def item_events(connection: Connection, number: int) -> Sequence[AnyRow]:
    query = select(*events.c["action", "time", "moderator", "reporter", "note"])
    return connection.execute(query.filter_by(item=number).order_by(events.c.number)).all()


def describe_item(store: ReviewStore, item_id: str) -> dict[str, Any]:
    """The latest text's item, as the API gives it. It has nothing that a user wrote."""
    with store.reading() as connection:
        item = current_item(connection, item_id)
        query = select(contents.c.verdict, contents.c.expires).filter_by(item=item.number)
        kept = connection.execute(query).first()
        history = [
            {"action": event.action, "time": iso_time(event.time), "moderator": event.moderator}
            for event in item_events(connection, item.number)
        ]
    return {
        "id": item.id,
        "status": item.status,
        "waiting": item.is_waiting,
        "moderator": item.moderator,
        "platform": item.platform,
        "text_sha256": item.digest,
        "verdict": kept and kept.verdict,
        "expires": kept and iso_time(kept.expires),
        "history": history,
    }


def recent_decisions(
    store: ReviewStore, moderator: str, before: int | None, item_id: str | None
) -> list[dict[str, Any]]:
    """A page of decisions and undos, newest first. With an id, all that happened under it."""
    later = events.alias()
    can_undo = (
        (events.c.moderator == moderator)
        & events.c.previous.is_not(None)
        & contents.c.item.is_not(None)
        & ~exists().where(later.c.item == events.c.item, later.c.number > events.c.number)
    )
    query = select(
        *events.c["number", "item", "action", "time", "moderator"],
        items.c.id,
        func.substr(contents.c.text, 1, _EXCERPT_LENGTH).label("excerpt"),
        can_undo.label("can_undo"),
    ).select_from(events.join(items).outerjoin(contents))
    query = query.where(
        items.c.id == storable(item_id) if item_id else events.c.moderator.is_not(None)
    )
    if before:
        query = query.where(events.c.number < before)
    with store.connect() as connection:
        rows = connection.execute(query.order_by(events.c.number.desc()).limit(PAGE_SIZE))
        return [row._asdict() for row in rows]
