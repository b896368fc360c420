"""One sheet of an Excel workbook."""

import shlex
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice

from biasly.errors import BiaslyError
from biasly.tables.cells import as_text
from biasly.tables.model import ReadOptions, Row
from biasly.tables.read.header import (
    ROWS_SEARCHED,
    GridRow,
    adopt_header,
    find_header,
    named_header,
)
from biasly.tables.read.source import Source, empty_file, keyed
from biasly.tables.read.workbook import SheetRow, Workbook
from biasly.tables.spool import InputFile


class XlsxSource(Source):
    unit = "row"
    pads_columns = True

    def __init__(self, path: InputFile, options: ReadOptions) -> None:
        super().__init__(path, options)
        with ExitStack() as resources:
            with self._decoding():
                self._workbook = Workbook(path, resources)
            tops = {name: top for name in self._workbook.sheets if (top := self._top(name))}
            self._sheet = self.sheet_name = self._choose_sheet(tops)
            header = find_header(tops[self._sheet], options)
            adopt_header(self, header, tops[self._sheet])
            self._header_row = header.number
            if others := [name for name in tops if name != self._sheet]:
                self.note(f'Read the sheet "{self._sheet}" and left out: {", ".join(others)}.')
            self._resources = resources.pop_all()

    def close(self) -> None:
        self._resources.close()

    def rows(self) -> Iterator[Row]:
        keys = list(self.headers)
        for number, values in self._filled_rows(self._sheet):
            if number <= self._header_row:
                continue
            if (unnamed := max(values) + 1 - len(keys)) > 0:  # values to the right of the header
                self.headers = keyed([*self.headers.values(), *[""] * unnamed])
                keys = list(self.headers)
            cells, formats = dict.fromkeys(keys), {}
            for column, (value, number_format) in values.items():
                cells[keys[column]] = value
                formats[keys[column]] = number_format
            yield Row(number, cells, number_formats=formats)

    def _choose_sheet(self, tops: dict[str, list[GridRow]]) -> str:
        if not tops:
            raise empty_file(self.path)
        if (wanted := self.options.sheet) is not None:
            candidates = [name for name in tops if name.casefold() == wanted.casefold()]
            problem = f'has no sheet "{wanted}" with rows in it'
        else:
            visible = [name for name in tops if name in self._workbook.visible_sheets] or list(tops)
            named = [s for s in visible if named_header(tops[s], self.options.text_column)]
            candidates = named or visible
            problem = "has several sheets that could hold the texts"
        if len(candidates) == 1:
            return candidates[0]
        raise BiaslyError(
            f"{self.path.name} {problem}. Its sheets are: {', '.join(tops)}.\n"
            f"Choose one, for example: --sheet {shlex.quote(next(iter(candidates or tops)))}"
        )

    def _top(self, sheet: str) -> list[GridRow]:
        rows = list(islice(self._filled_rows(sheet), ROWS_SEARCHED))
        width = max((max(values) + 1 for _, values in rows), default=0)
        top: list[GridRow] = []
        for number, values in rows:
            cells = [as_text(values[n][0]) if n in values else "" for n in range(width)]
            top.append(GridRow(number, cells, bool(top) and number > top[-1].number + 1))
        return top

    def _filled_rows(self, sheet: str) -> Iterator[tuple[int, SheetRow]]:
        with self._decoding():
            for number, values in self._workbook.rows(sheet):
                if any(value != "" for value, _ in values.values()):
                    yield number, values

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # damage surfaces as any error of zip, XML or openpyxl
            if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno):
                raise
            raise BiaslyError(
                f"{self.path.name} cannot be read as a workbook. It may be damaged, locked with a "
                "password or in another format.\nOpen it and save it as .xlsx or .csv."
            ) from error
