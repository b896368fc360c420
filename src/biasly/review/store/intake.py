"""The ways into the queue: the model holds a comment, a reader reports it, its author appeals."""

import time
from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, or_, select, update

from biasly.database.sql import AnyRow
from biasly.detect.verdict import Verdict
from biasly.review.store import outbox
from biasly.review.store.database import ConflictError, ReviewStore
from biasly.review.store.records import (
    Action,
    Comment,
    Status,
    add_event,
    change_item,
    current_item,
    storable,
)
from biasly.review.store.schema import contents, events, items

_COUNTED_REPORTS = 3  # each of the first few moves an item up by one point of severity
_MAX_STORED_REPORTS = 100
_MAX_SEVERITY = 5
_DECISIONS = (Action.APPROVED, Action.REMOVED)

_CURRENT = select(items.c.digest, items.c.status).where(
    items.c.id == bindparam("id"), items.c.is_current
)
_STORED_IDS = select(items.c.id).where(items.c.id.in_(bindparam("ids", expanding=True)))
_INSERT = insert(items).returning(items)
_RELEVANT = select(items, contents.c.item.is_not(None).label("has_text")).outerjoin(contents)
_RELEVANT = _RELEVANT.where(
    items.c.id == bindparam("id"), or_(items.c.is_current, items.c.digest == bindparam("digest"))
)


def stored_ids(store: ReviewStore, ids: Collection[str]) -> set[str]:
    with store.connect() as connection:
        return set(connection.scalars(_STORED_IDS, {"ids": list(ids)}))


def submit(store: ReviewStore, comment: Comment, verdict: Verdict) -> Status | None:
    """Hold a flagged comment, unless a decision on its text stands. None if nothing is stored."""
    with store.writing() as connection:
        is_known = connection.execute(_CURRENT, {"id": comment.id}).first() is not None
        item = _make_current(connection, comment) if is_known else None
        if item is None and verdict.flagged:
            item = _insert(connection, comment, verdict, Status.HELD, "model", is_waiting=True)
        elif item is None and is_known:  # an edit that can be published, whose text is not kept
            return Status(_insert(connection, comment, verdict, Status.APPROVED, "edit").status)
        elif item is None:
            return None
        elif _should_hold_again(item, verdict):
            values = _assessment(verdict) | {"status": Status.HELD.value, "source": "model"}
            change_item(connection, item.number, is_waiting=True, **values)
            connection.execute(delete(contents).filter_by(item=item.number))
        else:
            return Status(item.status)
        _keep_text(connection, store, item.number, comment, verdict)
        add_event(connection, item.number, Action.HELD)
        return Status.HELD


def _should_hold_again(item: AnyRow, verdict: Verdict) -> bool:
    """An undecided text may return after an edit or its expiry, or be flagged after a report."""
    if item.moderator:
        return False
    return verdict.flagged if item.status == Status.APPROVED else not item.is_waiting


def forward(
    store: ReviewStore, comment: Comment, verdict: Verdict, message: Mapping[str, Any], delay: float
) -> None:
    """Send a flagged comment to its platform's own queue, once. Its text is not stored."""
    with store.writing() as connection:
        if _make_current(connection, comment) is None:
            item = _insert(connection, comment, verdict, Status.HELD, "model")
            add_event(connection, item.number, Action.HELD)
            outbox.add(connection, str(comment.platform), comment.id, message, delay)


def held_elsewhere(store: ReviewStore, comment: Comment, verdict: Verdict, since: float) -> None:
    """Store a comment that its platform held, so that the decision made there can be recorded."""
    with store.writing() as connection:
        if _make_current(connection, comment) is None:
            since = min(since, time.time())
            item = _insert(connection, comment, verdict, Status.HELD, "model", since)
            _keep_text(connection, store, item.number, comment, verdict)
            add_event(connection, item.number, Action.HELD, time=since)


def report(
    store: ReviewStore, comment: Comment, verdict: Verdict, reporter: str | None, reason: str | None
) -> None:
    """A report queues a published comment, but neither hides it nor reopens a decision."""
    values = {"reporter": storable(reporter), "note": storable(reason)}
    with store.writing() as connection:
        current = connection.execute(_CURRENT, {"id": comment.id}).first()
        if current and current.digest != comment.digest:
            raise ConflictError(
                "That is not the latest text under this id. "
                "If the comment was edited, send it to /v1/moderate first."
            )
        item = _make_current(connection, comment)
        item = item or _insert(connection, comment, verdict, Status.APPROVED, "report")
        if item.moderator and not item.is_waiting:
            return
        if not item.is_waiting:
            connection.execute(delete(contents).filter_by(item=item.number))
            _keep_text(connection, store, item.number, comment, verdict)
            source = "report" if item.source == "edit" else item.source
            item = change_item(connection, item.number, is_waiting=True, source=source)
        query = select(events.c.reporter, events.c.note).filter_by(
            item=item.number, action=Action.REPORTED.value
        )
        earlier = connection.execute(query).all()
        is_repeat = any(
            row.reporter == values["reporter"] and (reporter or row.note == values["note"])
            for row in earlier
        )
        if not is_repeat and len(earlier) < _MAX_STORED_REPORTS:
            add_event(connection, item.number, Action.REPORTED, **values)
            if len(earlier) < _COUNTED_REPORTS:
                change_item(connection, item.number, sort_key=item.sort_key - 1)


def appeal(store: ReviewStore, item_id: str, reason: str | None) -> None:
    """Queue a removed comment once more. It stays removed until the appeal is decided."""
    with store.writing() as connection:
        item = current_item(connection, item_id)
        if item.is_appealed and item.is_waiting:
            return
        if item.status != Status.REMOVED:
            raise ConflictError(f"Only a removed item can be appealed. This one is {item.status}.")
        if item.is_appealed:
            raise ConflictError("This item has had its appeal, and there is no second one.")
        renewal = update(contents).filter_by(item=item.number)
        if not connection.execute(renewal, {"expires": time.time() + store.keep_seconds}).rowcount:
            raise ConflictError("This item's text has expired, so it cannot be reviewed again.")
        change_item(connection, item.number, is_waiting=True, is_appealed=True)
        add_event(connection, item.number, Action.APPEALED, note=storable(reason))


def _last_turn(connection: Connection, number: int) -> str | None:
    """Whether the item was last appealed, decided or reopened."""
    turns = [action.value for action in (*_DECISIONS, Action.APPEALED, Action.UNDONE)]
    query = select(events.c.action).where(events.c.item == number, events.c.action.in_(turns))
    action: str | None = connection.scalar(query.order_by(events.c.number.desc()).limit(1))
    return action


def _make_current(connection: Connection, comment: Comment) -> AnyRow | None:
    """Take any other text under this id out of the queue, and return this text's item, if any."""
    found = None
    for item in connection.execute(_RELEVANT, {"id": comment.id, "digest": comment.digest}).all():
        if item.digest != comment.digest:
            change_item(connection, item.number, is_current=False, is_waiting=False)
            add_event(connection, item.number, Action.EDITED)
        elif item.is_current:
            found = item
        else:
            # A report or an appeal that an edit cut short is open again.
            is_open = item.has_text and (
                _last_turn(connection, item.number) not in _DECISIONS
                if item.moderator
                else item.source == "report"
            )
            found = change_item(connection, item.number, is_current=True, is_waiting=bool(is_open))
    return found


def _insert(
    connection: Connection,
    comment: Comment,
    verdict: Verdict,
    status: Status,
    source: str,
    created: float | None = None,
    is_waiting: bool = False,
) -> AnyRow:
    row = {
        "id": comment.id,
        "digest": comment.digest,
        "is_current": True,
        "status": status.value,
        "source": source,
        "platform": comment.platform,
        "is_waiting": is_waiting,
        "is_appealed": False,
        "created": created or time.time(),
        **_assessment(verdict),
    }
    return connection.execute(_INSERT, row).one()


def _assessment(verdict: Verdict) -> dict[str, Any]:
    severity = verdict.severity
    if severity is None:
        severity = _MAX_SEVERITY * max(score or 0 for score in verdict.scores.values())
    groups = sorted({group for span in verdict.spans for group in span.groups or ()})
    return {"groups": ",".join(groups), "sort_key": -severity}


def _keep_text(
    connection: Connection, store: ReviewStore, number: int, comment: Comment, verdict: Verdict
) -> None:
    row: dict[str, Any] = {
        **{name: storable(getattr(comment, name)) for name in ("text", "author", "url", "thread")},
        "item": number,
        "markup": comment.markup,
        "verdict": verdict.to_dict(),
        "expires": time.time() + store.keep_seconds,
    }
    connection.execute(insert(contents), row)
