"""Opens a user's file and validates it from end to end."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from biasly.errors import BiaslyError
from biasly.tables.archive import is_zip
from biasly.tables.cells import as_json, as_text
from biasly.tables.formats import Format
from biasly.tables.hints import export_notes, no_such_field, not_a_text, unread_note
from biasly.tables.inference import infer_layout
from biasly.tables.inputs import resolve_inputs
from biasly.tables.markup import Markup, known_source
from biasly.tables.nested import FieldPath, get_nested, unread_texts, without_indices
from biasly.tables.read.dispatch import open_reader
from biasly.tables.read.reader import Reader
from biasly.tables.schema import BadRow, Cell, Layout, ReadOptions, Row, RowError, file_changed
from biasly.tables.spool import InputFile, file_version
from biasly.tables.text_column import choose_text_field

_SAMPLE_ROWS = 20
_MAX_PATHS_NAMED = 5
_ROWS_PER_STAT = 1000


class Table:
    """Rows that can be streamed any number of times, with their layout and their text field."""

    def __init__(self, reader: Reader, on_progress: Callable[[int], None]) -> None:
        self._reader, self.options = reader, reader.options
        self._file_version = file_version(reader.path)
        self.path, self.format, self.is_delimited = reader.path, reader.format, reader.is_delimited
        self.file_notes = reader.notes  # what was left out or filled in, for the user to see
        self.text_field: tuple[str, ...] = ()  # a column's key, then any steps into its cells
        self.bad_row_count = self._rows_with_text = 0
        self._unread_count = 0
        self._unread_paths: list[FieldPath] = []  # the first few

        # A header names the text column at once. JSON may first show it in its last row.
        is_named = bool(reader.text_key or reader.headers)
        if reader.text_key:
            self.text_field = (reader.text_key,)
        elif reader.headers:
            self._choose_text_field(reader.headers)
        layout = self._validate(on_progress)
        if not is_named and layout.row_count:
            self._choose_text_field({column.key: column.key for column in layout.columns})
            if self._may_hide_texts(layout):
                layout = self._validate(on_progress)
        self._check_missing_texts(layout)
        if self._unread_count:
            unread = self._unread_count, self._unread_paths, self._sample(), reader.rows_path
            reader.note(unread_note(*unread))
        self.left_out = reader.left_out
        self.recognised, self.markup = self._recognise(layout)

        self._padding = [
            column.key
            for column in layout.columns
            if reader.pads_columns
            and not (column.header.strip() or column.longest or column.key == reader.text_key)
        ]
        self.layout = replace(
            layout, columns=tuple(c for c in layout.columns if c.key not in self._padding)
        )

    @property
    def notes(self) -> list[str]:
        return [*export_notes([self.recognised], self.left_out), *self.file_notes]

    @property
    def text_name(self) -> str:
        return ".".join(self.text_field) if self.text_field else "text"

    def rows(self) -> Iterator[Row]:
        for count, row in enumerate(self._all_rows()):
            if count % _ROWS_PER_STAT == 0:
                self._check_unchanged()
            if isinstance(row, Row):
                for key in self._padding:
                    row.cells.pop(key, None)
                yield row
        self._check_unchanged()

    def bad_rows(self) -> Iterator[BadRow]:
        """The malformed rows that `rows` skips."""
        bad = (row for row in self._all_rows() if isinstance(row, BadRow))
        return islice(bad, self.bad_row_count)

    def text_of(self, row: Row) -> str:
        return as_text(self._text_cell(row))

    def place(self, row: Row | BadRow) -> str:
        return self._reader.place(row.number)

    def error_at(self, row: Row | BadRow, problem: str) -> RowError:
        return RowError(self.path, self.place(row), problem)

    def _recognise(self, layout: Layout) -> tuple[str, Markup | None]:
        """What the table is, if that is known, and how its texts are marked up."""
        reader, filled = self._reader, {c.key: c.longest for c in layout.columns}
        name, markup = reader.recognised, reader.markup if self.text_name == "text" else None
        source = None if reader.is_export else known_source(filled, self.text_field)
        if source and self.options.needs_text:
            name, markup = source.name + f" ({name})" * bool(name), source.markup
            if filled.get(source.other_text_key):
                reader.note(f'The column "{source.other_text_key}" was NOT read.')
        if not (markup and self.options.detects_markup):
            return name, None
        return f"{name}, read as {'HTML' if markup == 'html' else 'Markdown'}", markup

    def _check_unchanged(self) -> None:
        if file_version(self.path) != self._file_version:
            raise file_changed(self.path)

    def _text_cell(self, row: Row) -> Cell:
        field = self.text_field
        return get_nested(row.cells.get(field[0]), field[1:]) if field else None

    def _all_rows(self) -> Iterator[Row | BadRow]:
        for row in self._reader.rows():
            if isinstance(row, Row) and (problem := self._text_problem(row)):
                yield BadRow(row.number, problem, as_json(row.cells))
            else:
                yield row

    def _text_problem(self, row: Row) -> str | None:
        text = self._text_cell(row)
        if isinstance(text, dict | list):
            return not_a_text(self.text_field, row) if self.options.needs_text else None
        if (most := self.options.max_text_length) and isinstance(text, str) and len(text) > most:
            return f"the text is longer than the limit of {most:,} characters.\nSplit it."
        return None

    def _validate(self, on_progress: Callable[[int], None]) -> Layout:
        self.bad_row_count = self._rows_with_text = 0

        def valid_rows() -> Iterator[Row]:
            for row in self._all_rows():
                if isinstance(row, Row):
                    self._rows_with_text += self._text_cell(row) is not None
                    if self.text_field and self.options.needs_text and not self._reader.is_export:
                        self._count_unread_texts(row)
                    yield row
                elif self.options.skip_bad_rows:
                    self.bad_row_count += 1
                else:
                    raise self.error_at(row, row.problem)

        layout = infer_layout(self._reader, valid_rows(), on_progress)
        if self.bad_row_count and not layout.row_count:  # a wrong setting, not a few bad rows
            first = next(self.bad_rows())
            raise self.error_at(first, first.problem)
        return layout

    def _count_unread_texts(self, row: Row) -> None:
        for path in map(without_indices, unread_texts(row.cells, self.text_field)):
            self._unread_count += 1
            if path not in self._unread_paths and len(self._unread_paths) < _MAX_PATHS_NAMED:
                self._unread_paths.append(path)

    def _choose_text_field(self, headers: dict[str, str]) -> None:
        if not headers:
            raise BiaslyError(f"{self.path.name} has rows with no fields. Export it again.")
        try:
            self.text_field = choose_text_field(
                self.path.name, headers, self.options, self._sample()
            )
        except BiaslyError:
            if self.options.needs_text or self.options.text_column:
                raise
        else:
            self._reader.text_key = self.text_field[0]

    def _sample(self) -> list[Row]:
        sample: list[Row] = []
        with suppress(RowError):  # validation reports it, once the text column is chosen
            top = islice(self._reader.rows(), _SAMPLE_ROWS)
            sample.extend(row for row in top if isinstance(row, Row))
        return sample

    def _may_hide_texts(self, layout: Layout) -> bool:
        most = self.options.max_text_length
        return len(self.text_field) > 1 or any(
            (column.first_nested_at and self.options.needs_text) or (most and column.longest > most)
            for column in layout.columns
        )

    def _check_missing_texts(self, layout: Layout) -> None:
        cell_counts = (c.cell_count for c in layout.columns if c.key == self._reader.text_key)
        is_nested = len(self.text_field) > 1
        present = self._rows_with_text if is_nested else sum(cell_counts)
        if is_nested and layout.row_count and not present:
            raise no_such_field(self.path.name, self.text_field, self._sample())
        if self.text_field and (absent := layout.row_count - present):
            self._reader.note(f'Rows with no "{self.text_name}", kept as empty: {absent:,}.')


@contextmanager
def open_table(
    path: InputFile,
    options: ReadOptions | None = None,
    on_progress: Callable[[int], None] = lambda rows_read: None,
) -> Iterator[Table]:
    """One table: a file, or a folder or zip that holds one export."""
    options = options or ReadOptions()
    with ExitStack() as stack:
        notes: list[str] = []
        if isinstance(path, Path) and not path.exists():
            raise BiaslyError(f"There is no file {path}. Check its name and folder.")
        if isinstance(path, Path) and not (path.is_file() or path.is_dir()):
            raise BiaslyError(f"{path} is a pipe or a device. Name one saved file.")
        is_workbook = options.format is Format.XLSX
        if isinstance(path, Path) and (path.is_dir() or (is_zip(path) and not is_workbook)):
            inputs = stack.enter_context(resolve_inputs([str(path)], options))
            if len(inputs.names) > 1:
                what = "a folder" if path.is_dir() else "an archive"
                raise BiaslyError(f"{path} is {what} of several tables. Name one saved file.")
            (path,), notes = inputs.names, inputs.notes
        reader = stack.enter_context(closing(open_reader(path, options)))
        reader.notes += notes
        yield Table(reader, on_progress)
