"""Users' files as streams of rows. Each format's library is imported only when it is used."""

from biasly.tables.formats import Format, output_format
from biasly.tables.output import check_output, write_table
from biasly.tables.schema import Column, ColumnType, Layout, ReadOptions, Row, RowError
from biasly.tables.table import Table, open_table

__all__ = [
    "Column",
    "ColumnType",
    "Format",
    "Layout",
    "ReadOptions",
    "Row",
    "RowError",
    "Table",
    "check_output",
    "open_table",
    "output_format",
    "write_table",
]
