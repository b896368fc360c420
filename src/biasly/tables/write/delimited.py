"""Writes CSV and TSV."""

import csv
from collections.abc import Iterable
from typing import TextIO

from biasly.tables.cells import as_text
from biasly.tables.formulas import escape_formula
from biasly.tables.schema import Cell, Layout, Row


def write(
    file: TextIO, layout: Layout, rows: Iterable[Row], separator: str, *, escape_formulas: bool
) -> None:
    def format_cell(cell: Cell) -> str:
        if isinstance(cell, str):
            return escape_formula(cell) if escape_formulas else cell
        return as_text(cell)

    keys = [column.key for column in layout.columns]
    writer = csv.writer(file, delimiter=separator)
    writer.writerow([format_cell(column.header) for column in layout.columns])
    writer.writerows([format_cell(row.cells.get(key)) for key in keys] for row in rows)
