"""Writes an Excel workbook of one sheet, in which a text never becomes a formula or a link."""

import math
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from openpyxl.utils.datetime import to_excel
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError, InvalidWorksheetName
from xlsxwriter.worksheet import Worksheet

from biasly.errors import BiaslyError
from biasly.tables.cells import JsonNumber, as_number, as_text, as_unicode, utf16_length
from biasly.tables.schema import Cell, Layout, Row

_MAX_ROWS = 1_048_575  # below the header
_MAX_COLUMNS = 16_384
_MAX_CELL_LENGTH = 32_767
_MAX_INTEGER = 10**15 - 1  # Excel shows zeros for any digits past the fifteenth
_FIRST_RELIABLE_DAY = date(1900, 3, 1)  # Excel has no earlier year, and a false 29 February
_DATE_FORMATS = {
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


class _FullPrecisionFloat(float):
    """XlsxWriter formats 16 digits, and a float can need 17."""

    def __format__(self, spec: str) -> str:
        return repr(float(self)).upper()


class _PlainTextSheet(Worksheet):  # type: ignore[misc]
    """Older XlsxWriters take any text like <r>...</r> for their own XML, and write it unescaped."""

    def _xml_rich_inline_string(self, string: str, attributes: Any) -> None:
        self._xml_inline_string(string, False, attributes)


def write(path: Path, layout: Layout, rows: Iterable[Row]) -> None:
    _check_limits(layout)
    book = Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
    try:
        sheet = book.add_worksheet(layout.sheet_name, _PlainTextSheet)
    except InvalidWorksheetName:
        sheet = book.add_worksheet(None, _PlainTextSheet)
    try:
        _fill(book, sheet, layout, rows)
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError inside
    finally:
        with suppress(OSError):
            sheet.row_data_fh.close()


def _fill(book: Any, sheet: Any, layout: Layout, rows: Iterable[Row]) -> None:
    @cache
    def style(number_format: str) -> Any:
        return book.add_format({"num_format": number_format})

    sheet.freeze_panes(1, 0)
    bold = book.add_format({"bold": True})
    wrapped = book.add_format({"text_wrap": True, "valign": "top"}) if layout.wraps else None
    for position, column in enumerate(layout.columns):
        sheet.set_column(position, position, min(60, max(column.longest, len(column.header)) + 2))
        if column.header:
            sheet.write_string(0, position, as_unicode(column.header), bold)

    for index, row in enumerate(rows, start=1):
        if index > _MAX_ROWS:
            raise _limit_error(f"{_MAX_ROWS:,} rows, and this table has more")
        for position, column in enumerate(layout.columns):
            cell = row.cells.get(column.key)
            if cell is None or cell == "":
                continue
            if isinstance(cell, bool):
                sheet.write_boolean(index, position, cell)
            elif (number := _excel_number(cell)) is not None:
                kept = (row.number_formats or {}).get(column.key, "General")
                shown = _DATE_FORMATS.get(type(cell), kept) if kept == "General" else kept
                sheet.write_number(index, position, number, style(shown))
            else:
                text = as_unicode(as_text(cell))
                if (length := utf16_length(text)) > _MAX_CELL_LENGTH:
                    raise _cell_too_long(column.key, f"row {index + 1}", length)
                sheet.write_string(index, position, text, wrapped)


def _excel_number(cell: Cell) -> int | float | None:
    """The number that stands for the cell, or None if only a text keeps its value."""
    if isinstance(cell, date | time | timedelta):
        if getattr(cell, "tzinfo", None) or getattr(cell, "microsecond", 0) % 1000:
            return None
        if isinstance(cell, date) and cell.toordinal() < _FIRST_RELIABLE_DAY.toordinal():
            return None
        return _FullPrecisionFloat(to_excel(cell))  # type: ignore[no-untyped-call]
    if not isinstance(cell, int | float | Decimal | JsonNumber):
        return None
    number = as_number(cell)
    if isinstance(number, int):
        return number if abs(number) <= _MAX_INTEGER else None
    return _FullPrecisionFloat(number) if number is not None and math.isfinite(number) else None


def _check_limits(layout: Layout) -> None:
    if layout.row_count > _MAX_ROWS and not layout.is_filtered:
        raise _limit_error(f"{_MAX_ROWS:,} rows, and this table has {layout.row_count:,}")
    if len(layout.columns) > _MAX_COLUMNS:
        raise _limit_error(f"{_MAX_COLUMNS:,} columns, and this table has {len(layout.columns):,}")
    for column in layout.columns:
        if (length := utf16_length(column.header)) > _MAX_CELL_LENGTH:
            raise _cell_too_long(column.header[:40], "the header", length)
        if column.longest > _MAX_CELL_LENGTH and not layout.is_filtered:
            raise _cell_too_long(column.key, column.longest_at, column.longest)


def _cell_too_long(key: str, place: str, length: int) -> BiaslyError:
    return _limit_error(
        f'{_MAX_CELL_LENGTH:,} characters in a cell, and "{key}" at {place} has {length:,}'
    )


def _limit_error(limit: str) -> BiaslyError:
    return BiaslyError(f"An xlsx sheet holds at most {limit}.\nWrite .csv, .jsonl or .parquet.")
