"""Reads one sheet of an Excel workbook."""

import shlex
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice

from biasly.errors import BiaslyError
from biasly.tables.cells import as_text
from biasly.tables.read.header import (
    ROWS_SEARCHED,
    GridRow,
    find_header,
    named_header,
    set_header,
)
from biasly.tables.read.reader import Reader, unique_keys
from biasly.tables.read.workbook import SheetRow, Workbook
from biasly.tables.schema import EmptyFileError, ReadOptions, Row
from biasly.tables.spool import InputFile


class XlsxReader(Reader):
    unit = "row"
    pads_columns = True

    def __init__(self, path: InputFile, options: ReadOptions) -> None:
        super().__init__(path, options)
        with ExitStack() as resources:
            with self._translate_errors():
                self._workbook = Workbook(path, resources)
            heads = {name: head for name in self._workbook.sheets if (head := self._head(name))}
            self._sheet = self.sheet_name = self._choose_sheet(heads)
            header = find_header(heads[self._sheet], options)
            set_header(self, header, heads[self._sheet])
            self._header_row = header.number
            if others := [name for name in heads if name != self._sheet]:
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
                self.headers = unique_keys([*self.headers.values(), *[""] * unnamed])
                keys = list(self.headers)
            cells, formats = dict.fromkeys(keys), {}
            for column, (value, number_format) in values.items():
                cells[keys[column]] = value
                formats[keys[column]] = number_format
            yield Row(number, cells, number_formats=formats)

    def _choose_sheet(self, heads: dict[str, list[GridRow]]) -> str:
        if not heads:
            raise EmptyFileError(self.path)
        if (wanted := self.options.sheet) is not None:
            candidates = [name for name in heads if name.casefold() == wanted.casefold()]
            problem = f'has no sheet "{wanted}" with rows in it'
        else:
            visible = [name for name in heads if name in self._workbook.visible_sheets] or list(
                heads
            )
            named = [s for s in visible if named_header(heads[s], self.options.text_column)]
            candidates = named or visible
            problem = "has several sheets that could hold the texts"
        if len(candidates) == 1:
            return candidates[0]
        raise BiaslyError(
            f"{self.path.name} {problem}. Its sheets are: {', '.join(heads)}.\n"
            f"Choose one, for example: --sheet {shlex.quote(next(iter(candidates or heads)))}"
        )

    def _head(self, sheet: str) -> list[GridRow]:
        rows = list(islice(self._filled_rows(sheet), ROWS_SEARCHED))
        width = max((max(values) + 1 for _, values in rows), default=0)
        head: list[GridRow] = []
        for number, values in rows:
            cells = [as_text(values[n][0]) if n in values else "" for n in range(width)]
            head.append(GridRow(number, cells, bool(head) and number > head[-1].number + 1))
        return head

    def _filled_rows(self, sheet: str) -> Iterator[tuple[int, SheetRow]]:
        with self._translate_errors():
            for number, values in self._workbook.rows(sheet):
                if any(value != "" for value, _ in values.values()):
                    yield number, values

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # damage surfaces as any error of zip, XML or openpyxl
            if isinstance(error, MemoryError | BiaslyError) or getattr(error, "errno", None):
                raise
            raise BiaslyError(
                f"{self.path.name} cannot be read as a workbook. It may be damaged, locked with a "
                "password or in another format.\nOpen it and save it as .xlsx or .csv."
            ) from error
