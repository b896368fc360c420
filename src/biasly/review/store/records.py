"""What goes into the store, and the small writes that its modules share."""

import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum, auto
from functools import cached_property
from hashlib import sha256
from typing import Any

from sqlalchemy import Connection, delete, insert, select, update

from biasly.database.sql import AnyRow
from biasly.detect.markup import Markup
from biasly.review.store.database import UnknownItemError
from biasly.review.store.schema import claims, events, items, skips

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Status(StrEnum):
    HELD = auto()
    APPROVED = auto()
    REMOVED = auto()


class Action(StrEnum):
    HELD = auto()
    REPORTED = auto()
    APPEALED = auto()
    EDITED = auto()
    EXPIRED = auto()
    APPROVED = auto()
    REMOVED = auto()
    UNDONE = auto()


@dataclass(frozen=True)
class Comment:
    id: str
    text: str
    author: str | None = None
    url: str | None = None
    thread: str | None = None
    markup: Markup = "none"
    platform: str | None = None

    @cached_property
    def digest(self) -> str:
        return sha256(self.text.encode("utf-8", "surrogatepass")).hexdigest()


def storable(text: str | None) -> str | None:
    """Databases refuse NUL and lone surrogates. Each is replaced by one character, for offsets."""
    return text and _UNSTORABLE.sub("\ufffd", text)


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")


def current_item(connection: Connection, item_id: str) -> AnyRow:
    query = select(items).filter_by(id=storable(item_id), is_current=True)
    if item := connection.execute(query).first():
        return item
    raise UnknownItemError("No item has that id. Only held and reported comments are stored.")


def numbered_item(connection: Connection, number: int) -> AnyRow:
    if item := connection.execute(select(items).filter_by(number=number)).first():
        return item
    raise UnknownItemError("There is no such item. Reload the page.")


def change_item(connection: Connection, number: int, **values: Any) -> AnyRow:
    """An item that leaves the queue is no longer open or skipped on anyone's page."""
    if values.get("is_waiting") is False:
        for table in (claims, skips):
            connection.execute(delete(table).filter_by(item=number))
    statement = update(items).filter_by(number=number).values(values)
    return connection.execute(statement.returning(items)).one()


def add_event(connection: Connection, item: int, action: Action, **values: Any) -> None:
    row = {"item": item, "action": action.value, "time": time.time(), **values}
    connection.execute(insert(events), row)
