"""CSV and TSV."""

import csv
from collections.abc import Iterable
from typing import TextIO

from biasly.tables.cells import as_text
from biasly.tables.formulas import defuse
from biasly.tables.model import Cell, Layout, Row


def write(
    file: TextIO, layout: Layout, rows: Iterable[Row], separator: str, *, defuse_formulas: bool
) -> None:
    def spell(cell: Cell) -> str:
        if isinstance(cell, str):
            return defuse(cell) if defuse_formulas else cell
        return as_text(cell)

    keys = [column.key for column in layout.columns]
    writer = csv.writer(file, delimiter=separator)
    writer.writerow([spell(column.header) for column in layout.columns])
    writer.writerows([spell(row.cells.get(key)) for key in keys] for row in rows)
