"""Bulk statements that work on both SQLite and PostgreSQL."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, Row, Select, Table, select
from sqlalchemy.dialects import postgresql, sqlite

Item = TypeVar("Item")
AnyRow = Row[*tuple[Any, ...]]


def batched(items: Iterable[Item], size: int = 900) -> list[list[Item]]:
    """The default size stays under the databases' limits on a statement's parameters."""
    listed = list(items)
    return [listed[start : start + size] for start in range(0, len(listed), size)]


def select_in(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    column: ColumnElement[Any],
    values: Iterable[Any],
) -> Iterator[AnyRow]:
    """Run `query` where `column` is one of `values`, however many there are."""
    for batch in batched(sorted(set(values))):
        yield from connection.execute(query.where(column.in_(batch))).all()


def ids_by_key(connection: Connection, table: Table, keys: Iterable[int]) -> dict[int, int]:
    return dict(select_in(connection, select(table.c.key, table.c.id), table.c.key, keys))


def dialect_insert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that can say what to do on a conflict."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def insert_or_ignore(connection: Connection, table: Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        connection.execute(dialect_insert(connection, table).on_conflict_do_nothing(), rows)
