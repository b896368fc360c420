"""A user's file, opened and checked from end to end."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from biasly.errors import BiaslyError
from biasly.tables.cells import as_text
from biasly.tables.formats import open_source
from biasly.tables.model import Column, ReadOptions, Row, RowError
from biasly.tables.read.source import Source
from biasly.tables.survey import survey
from biasly.tables.text_column import choose_text_column

_SAMPLE_ROWS = 20


class Table:
    """Rows that can be streamed any number of times, with what is known about them."""

    def __init__(self, source: Source, on_progress: Callable[[int], None]) -> None:
        self._source = source
        self._stamp = _stamp(source.path)
        self.is_delimited = source.is_delimited
        self.notes = source.notes  # what was left out or filled in, for the user to see

        # A header names the text column at once. JSON may first show it in its last row.
        if source.headers:
            self.text_key = self._choose_text_column(source.headers)
            source.text_key = self.text_key
        layout = survey(source, on_progress)
        if not source.headers:
            keys = {column.key: column.key for column in layout.columns}
            self.text_key = self._choose_text_column(keys) if layout.row_count else "text"

        self._padding = [
            column.key
            for column in layout.columns
            if source.pads_columns
            and not (column.header.strip() or column.longest or column.key == self.text_key)
        ]
        self.layout = replace(
            layout, columns=tuple(c for c in layout.columns if c.key not in self._padding)
        )
        for column in layout.columns:
            if column.key == self.text_key:
                self._check_texts(column)

    def rows(self) -> Iterator[Row]:
        for row in self._source.rows():
            for key in self._padding:
                row.cells.pop(key, None)
            yield row
        if _stamp(self._source.path) != self._stamp:
            raise BiaslyError(
                f"{self._source.path.name} changed while it was being read.\n"
                "Wait until it is complete, or use a copy."
            )

    def text_of(self, row: Row) -> str:
        return as_text(row.cells.get(self.text_key))

    def _choose_text_column(self, headers: dict[str, str]) -> str:
        source = self._source
        if not headers:
            raise BiaslyError(f"{source.path.name} has rows with no fields. Export it again.")
        sample: list[Row] = []
        with suppress(RowError):  # the survey reports it, once the column is settled
            sample.extend(islice(source.rows(), _SAMPLE_ROWS))
        return choose_text_column(source.path.name, headers, source.options, sample)

    def _check_texts(self, column: Column) -> None:
        if column.first_nested_at:
            raise RowError(
                self._source.path,
                column.first_nested_at,
                f'"{column.key}" holds a list or an object, not a text.\n'
                "Choose another field with --text-column, or export one comment a row "
                '(in pandas, orient="records").',
            )
        if absent := self.layout.row_count - column.cell_count:
            self.notes.append(f'Rows with no "{column.key}", kept as empty: {absent:,}.')


@contextmanager
def open_table(
    path: Path,
    options: ReadOptions | None = None,
    on_progress: Callable[[int], None] = lambda rows_read: None,
) -> Iterator[Table]:
    if not path.exists():
        raise BiaslyError(f"There is no file {path}. Check its name and folder.")
    if not path.is_file():
        what = "a folder" if path.is_dir() else "a pipe or a device"
        raise BiaslyError(f"{path} is {what}. Name one saved file.")
    with closing(open_source(path, options or ReadOptions())) as source:
        yield Table(source, on_progress)


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
