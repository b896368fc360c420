"""Several tables as one, with every column that any of them has."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from biasly.tables.model import Column, Kind, Layout, Row
from biasly.tables.table import Table
from biasly.tables.text_column import folded

_DIGITS_IN_A_FLOAT = 15


class Joined:
    def __init__(self, tables: Sequence[Table]) -> None:
        self.tables = tables
        self._new_keys: list[dict[str, str]] = []  # for each table, those that change
        columns: dict[str, Column] = {}
        for table in tables:
            new_keys = _matched_keys(table.layout, columns) | _text_keys(table, tables[0])
            self._new_keys.append(new_keys)
            for column in table.layout.columns:
                key = new_keys.get(column.key, column.key)
                columns[key] = _merged(columns[key], column) if key in columns else column
        first = tables[0].layout
        schemas = [table.layout.arrow_schema for table in tables]
        alike = all(schema is not None and schema == first.arrow_schema for schema in schemas)
        self.layout = replace(
            first,
            columns=tuple(columns.values()),
            row_count=sum(table.layout.row_count for table in tables),
            characters=sum(table.layout.characters for table in tables),
            arrow_schema=first.arrow_schema if alike else None,
        )

    def rows(self, text_of: Callable[[Table, Row], str]) -> Iterator[tuple[Table, Row, str]]:
        """Each row under the joined columns, with its table and its text."""
        for table, new_keys in zip(self.tables, self._new_keys, strict=True):
            for row in table.rows():
                text = text_of(table, row)
                if new_keys:
                    row.cells = {new_keys.get(key, key): cell for key, cell in row.cells.items()}
                yield table, row, text


def _matched_keys(layout: Layout, known: dict[str, Column]) -> dict[str, str]:
    """One file's `Text` goes under an earlier file's `text`."""
    own = {column.key for column in layout.columns}
    free = {folded(key): key for key in known if key not in own}
    return {
        column.key: free.pop(folded(column.key))
        for column in layout.columns
        if column.key not in known and folded(column.key) in free
    }


def _text_keys(table: Table, first: Table) -> dict[str, str]:
    """All texts go in one column, or a later reader would find only some of them."""
    if len(table.text_field) != 1 or len(first.text_field) != 1:
        return {}
    is_taken = any(folded(c.key) == folded(first.text_name) for c in table.layout.columns)
    return {} if is_taken else {table.text_name: first.text_name}


def _merged(first: Column, second: Column) -> Column:
    longer = max(first, second, key=lambda column: column.longest)
    kinds = {first.kind, second.kind} - {Kind.EMPTY}
    if kinds == {Kind.INTEGER, Kind.FLOAT}:
        whole = first if first.kind is Kind.INTEGER else second
        kinds = {Kind.FLOAT if whole.longest <= _DIGITS_IN_A_FLOAT else Kind.TEXT}
    return replace(
        first,
        kind=Kind.TEXT if len(kinds) > 1 else next(iter(kinds), Kind.EMPTY),
        longest=longer.longest,
        longest_at=longer.longest_at,
        first_nested_at=first.first_nested_at or second.first_nested_at,
        cell_count=first.cell_count + second.cell_count,
    )
