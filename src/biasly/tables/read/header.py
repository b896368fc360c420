"""Finds the header of a CSV file or a sheet, below any title rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from biasly.tables.read.reader import Reader, unique_keys
from biasly.tables.schema import ReadOptions
from biasly.tables.text_column import header_matches

ROWS_SEARCHED = 40
_NUMBER_OR_DATE = re.compile(r"\s*[-+]?\d[\d\s.,:/T-]*")


@dataclass(frozen=True, slots=True)
class GridRow:
    """A row that is not blank, from the top of a file."""

    number: int
    cells: list[str]
    follows_gap: bool = False  # a blank row lies just above it

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    def header_matches(self, wanted: str | None) -> bool:
        return any(header_matches(cell, wanted) for cell in self.cells)

    @property
    def has_numbers(self) -> bool:
        return any(_NUMBER_OR_DATE.fullmatch(cell) for cell in self.cells)


def named_header(head: Sequence[GridRow], wanted: str | None) -> GridRow | None:
    """The row that names the text column and has nothing but a title above it."""
    found = None
    for index, row in enumerate(head):
        if not row.header_matches(wanted):
            continue
        # A data row may hold the word "comment" too. It is no wider than the rows above it.
        is_set_apart = row.follows_gap or all(above.filled < row.filled for above in head[:index])
        if index and (not is_set_apart or (row.has_numbers and wanted is None)):
            continue
        if found is None:
            found = row
        elif _is_title_of(found, row) and _has_equal_widths(head[index:]):
            return row
    return found


def _is_title_of(above: GridRow, below: GridRow) -> bool:
    """Whether a row such as "Comments" or "Comments,120" only introduces the real header."""
    if above.filled == 1:
        return below.filled > 1
    if not below.follows_gap or above.header_matches("text"):
        return False
    return above.has_numbers or len(below.cells) > len(above.cells) or below.header_matches("text")


def unnamed_header(head: Sequence[GridRow]) -> GridRow:
    """The likeliest header when no row names the text column."""
    if head[0].filled == 1:
        for index, row in enumerate(head):
            if (
                row.filled > 1
                and row.follows_gap
                and not row.has_numbers
                and _has_equal_widths(head[index:])
            ):
                return row
    return head[0]


def find_header(head: Sequence[GridRow], options: ReadOptions) -> GridRow:
    """The header or, for a file without one, made-up names above its first row."""
    if not options.has_header:
        return GridRow(0, [f"column_{n}" for n in range(1, len(head[0].cells) + 1)])
    return named_header(head, options.text_column) or unnamed_header(head)


def set_header(reader: Reader, header: GridRow, head: Sequence[GridRow]) -> None:
    reader.headers = unique_keys(header.cells)
    if head[0].number < header.number:
        reader.note(f"The header is {reader.place(header.number)}. What is above it was left out.")


def _has_equal_widths(rows: Sequence[GridRow]) -> bool:
    return len(rows) > 1 and len({len(row.cells) for row in rows}) == 1
