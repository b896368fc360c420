"""Streams an xlsx workbook's cells through openpyxl's parsers, in constant memory.

openpyxl's own read-only mode keeps every distinct text and a record for each row, which for a
full sheet of comments is more than a gigabyte. So its parts are driven from here.
"""

import warnings
from array import array
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from datetime import datetime, time
from functools import cache
from tempfile import TemporaryFile
from typing import IO, Any
from xml.etree.ElementTree import Element, iterparse

from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE, is_datetime
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils.datetime import from_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from biasly.tables.archive import check_zip_size
from biasly.tables.schema import Cell
from biasly.tables.spool import InputFile

_NS = f"{{{SHEET_MAIN_NS}}}"

SheetRow = dict[int, tuple[Cell, str]]  # by column, from 0: the value and its number format


class _SharedStrings:
    """The workbook's texts, by index, in a temporary file that has no name."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._offsets = array("q", [0])

    def append(self, text: str) -> None:
        self._offsets.append(self._offsets[-1] + self._file.write(text.encode()))

    def __getitem__(self, index: int) -> str:
        start, end = self._offsets[index], self._offsets[index + 1]
        self._file.seek(start)
        return self._file.read(end - start).decode()


class Workbook:
    def __init__(self, path: InputFile, resources: ExitStack) -> None:
        reader: Any = ExcelReader(resources.enter_context(path.open("rb")), keep_links=False)
        self._archive = resources.enter_context(reader.archive)
        check_zip_size(path, self._archive)
        with warnings.catch_warnings(action="ignore"):  # about styling, which is not kept
            reader.read_manifest()
            reader.read_workbook()
            apply_stylesheet(self._archive, reader.wb)
            sheets = [(s, r) for s, r in reader.parser.find_sheets() if "chartsheet" not in r.Type]
        self._book = reader.wb
        self._parts = {sheet.name: relation.target for sheet, relation in sheets}
        self.sheets: list[str] = list(self._parts)
        self.visible_sheets: list[str] = [s.name for s, _ in sheets if s.state == "visible"]
        self._strings = _SharedStrings(resources.enter_context(TemporaryFile()))  # noqa: SIM115
        if part := reader.package.find(SHARED_STRINGS):
            for element in self._elements(part.PartName.lstrip("/"), "sst", "si"):
                self._strings.append(_shared_string_text(element))

    def rows(self, sheet: str) -> Iterator[tuple[int, SheetRow]]:
        """Each row's number and its cells that hold a value."""
        parser: Any = WorkSheetParser(None, self._strings, data_only=True)  # type: ignore[arg-type]
        for element in self._elements(self._parts[sheet], "sheetData", "row"):
            number, cells = parser.parse_row(element)
            parser.row_dimensions.clear()
            row = {}
            for cell, cell_element in zip(cells, element, strict=True):
                style = cell["style_id"] or 0
                value = self._value(cell["value"], style, cell_element)
                if value is not None:
                    row[cell["column"] - 1] = value, self._number_format(style)
            yield number, row

    def _value(self, value: Cell, style: int, element: Element) -> Cell:
        if isinstance(value, str):
            if "_x" not in value:
                return value
            return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if value is None:
            # A formula that no spreadsheet has computed yet has only its own text.
            formula = element.findtext(f"{_NS}f")
            return f"={formula}" if formula and element.get("t") != "str" else None
        if type(value) in (int, float) and style in self._book._date_formats:
            is_duration = style in self._book._timedelta_formats
            with suppress(OverflowError, ValueError):  # no date after all, so still a number
                value = from_excel(value, self._book.epoch, timedelta=is_duration)
            is_midnight = isinstance(value, datetime) and value.time() == time()
            if is_midnight and _shows_date_alone(self._number_format(style)):
                return value.date()
        return value

    def _number_format(self, style: int) -> str:
        styles = self._book._cell_styles
        index = styles[style].numFmtId if style < len(styles) else 0
        if index < BUILTIN_FORMATS_MAX_SIZE:
            return BUILTIN_FORMATS.get(index, "General")
        return str(self._book._number_formats[index - BUILTIN_FORMATS_MAX_SIZE])

    def _elements(self, part: str, parent_tag: str, tag: str) -> Iterator[Element]:
        parent, parent_tag, tag = None, _NS + parent_tag, _NS + tag
        with self._archive.open(part) as file:
            for event, element in iterparse(file, events=("start", "end")):
                if element.tag == parent_tag:
                    parent = element
                elif element.tag == tag and event == "end" and parent is not None:
                    yield element
                    parent.clear()


def _shared_string_text(element: Element) -> str:
    """A shared string's runs of text, without its phonetic hints."""
    runs = [element, *element.findall(f"{_NS}r")]
    return "".join(run.findtext(f"{_NS}t") or "" for run in runs)


@cache
def _shows_date_alone(number_format: str) -> bool:
    return is_datetime(number_format.lower()) == "date"
