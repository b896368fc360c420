"""Infers a table's layout in one pass, so that an error shows before any slow work."""

from collections.abc import Callable, Iterable
from datetime import date, datetime, time
from decimal import Decimal

from biasly.errors import BiaslyError
from biasly.tables.cells import JsonNumber, as_number, as_text, utf16_length
from biasly.tables.read.reader import Reader
from biasly.tables.schema import (
    MAX_COLUMNS,
    MAX_ROW_CHARACTERS,
    Cell,
    Column,
    ColumnType,
    Layout,
    Row,
    row_too_long,
)

_PROGRESS_INTERVAL = 4096
_KIND_OF_TYPE: dict[type, ColumnType] = {
    bool: ColumnType.BOOLEAN,
    date: ColumnType.DATE,
    datetime: ColumnType.DATETIME,
    time: ColumnType.TIME,
    dict: ColumnType.NESTED,
    list: ColumnType.NESTED,
}
_PROMOTIONS = {
    frozenset({ColumnType.INTEGER, ColumnType.FLOAT}): ColumnType.FLOAT,
    frozenset({ColumnType.DATE, ColumnType.DATETIME}): ColumnType.DATETIME,
}


class _ColumnStats:
    def __init__(self) -> None:
        self.kinds: set[ColumnType] = set()
        self.has_text = False  # kept out of `kinds` for speed: most cells are text
        self.too_big_for_float = False
        self.longest = 0
        self.longest_at = 0
        self.first_nested_at = 0
        self.cell_count = 0

    def add(self, cell: Cell, row_number: int) -> int:
        """Record one cell, and return its length."""
        self.cell_count += 1
        if isinstance(cell, str):
            self.has_text = True
            text = cell
        elif cell is None:
            return 0
        else:
            self.kinds.add(self._kind_of(cell))
            text = as_text(cell)
            if isinstance(cell, dict | list):
                self.first_nested_at = self.first_nested_at or row_number
        if 2 * len(text) > self.longest and (length := utf16_length(text)) > self.longest:
            self.longest, self.longest_at = length, row_number
        return len(text)

    def _kind_of(self, cell: Cell) -> ColumnType:
        if type(cell) not in (int, float, Decimal, JsonNumber):
            return _KIND_OF_TYPE.get(type(cell), ColumnType.TEXT)
        number = as_number(cell)
        if isinstance(number, int):
            self.too_big_for_float |= abs(number) > 2**53
            return ColumnType.INTEGER
        return ColumnType.TEXT if number is None else ColumnType.FLOAT

    def kind(self) -> ColumnType:
        if self.has_text or (self.too_big_for_float and len(self.kinds) > 1):
            return ColumnType.TEXT
        if len(self.kinds) > 1:
            return _PROMOTIONS.get(frozenset(self.kinds), ColumnType.TEXT)
        return next(iter(self.kinds), ColumnType.EMPTY)


def infer_layout(reader: Reader, rows: Iterable[Row], on_progress: Callable[[int], None]) -> Layout:
    """Count the rows and find every column, including those that first appear in a late row."""
    columns = {key: _ColumnStats() for key in reader.headers}
    row_count = characters = 0
    for row_count, row in enumerate(rows, start=1):
        row_length = 0
        for key, cell in row.cells.items():
            if key not in columns:
                columns[key] = _ColumnStats()
            row_length += columns[key].add(cell, row.number)
        if row_length > MAX_ROW_CHARACTERS:
            raise row_too_long(reader.path, reader.place(row.number))
        if len(columns) > MAX_COLUMNS:
            raise BiaslyError(
                f"{reader.path.name} has more than the limit of {MAX_COLUMNS:,} columns.\n"
                "Export it again with one comment a row and fewer columns."
            )
        characters += row_length
        if row_count % _PROGRESS_INTERVAL == 0:
            on_progress(row_count)
    return Layout(
        columns=tuple(
            Column(
                key,
                reader.headers.get(key, key),
                column.kind(),
                column.longest,
                reader.place(column.longest_at),
                reader.place(column.first_nested_at) if column.first_nested_at else "",
                column.cell_count,
            )
            for key, column in columns.items()
        ),
        row_count=row_count,
        characters=characters,
        sheet_name=reader.sheet_name,
        arrow_schema=reader.arrow_schema,
    )
