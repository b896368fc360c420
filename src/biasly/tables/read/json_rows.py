"""Reads JSON Lines, a JSON array, or an array inside an object, whichever the file holds."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice

from biasly.errors import BiaslyError
from biasly.tables.formats import Format
from biasly.tables.nested import EVERY, get_nested
from biasly.tables.read.json_documents import (
    as_row,
    first_object,
    items_of,
    loaded,
    open_json,
)
from biasly.tables.read.reader import Reader
from biasly.tables.schema import (
    BadRow,
    Cell,
    ChoiceError,
    EmptyFileError,
    ReadOptions,
    Row,
    RowError,
)
from biasly.tables.spool import InputFile
from biasly.tables.text_column import header_matches

_DOCUMENTS_SEARCHED = 20


class JsonReader(Reader):
    _start = 0  # the characters before the JSON

    def __init__(self, path: InputFile, options: ReadOptions, found: Format) -> None:
        super().__init__(path, options)
        self.format = found
        self._rows_key: str | None = None

    def documents(self) -> Generator[Row | BadRow, None, None]:
        with open_json(self.path, self.options.encoding) as file:
            for document in file.documents(self._start, may_be_wrapped=self.format is Format.JSON):
                self.is_array, self.is_one_object = file.is_array, file.is_one_object
                yield document
            if file.is_blank:
                raise EmptyFileError(self.path)

    @contextmanager
    def first_document(self) -> Iterator[dict[str, Cell]]:
        """The first that is well formed. Reading it shows the shape of the file."""
        with closing(self.documents()) as documents:
            first: dict[str, Cell] = {}
            with suppress(RowError):  # `rows` meets it again
                top = islice(documents, _DOCUMENTS_SEARCHED)
                first = next((row.cells for row in top if isinstance(row, Row)), {})
            yield first

    def rows(self) -> Iterator[Row | BadRow]:
        for document in self.documents():
            rows = iter([document])
            if self._rows_key is not None and isinstance(document, Row):
                rows = (as_row(*item) for item in items_of(document.cells.get(self._rows_key)))
            for row in rows:
                if isinstance(row, Row):
                    row.cells = loaded(row.cells, self.path, row.number)
                yield row

    def unwrap(self, document: dict[str, Cell]) -> None:
        """In a file like `{"comments": [...]}`, take the list's items for the rows."""
        wanted, *steps = (self.options.text_column or "").split(".")
        if not self.is_one_object or any(
            header_matches(key, wanted or None) and isinstance(get_nested(value, steps), str)
            for key, value in document.items()
        ):
            return
        lists = {key: item for key, value in document.items() if (item := first_object(value))}
        with_text = [
            key
            for key, item in lists.items()
            if any(header_matches(name, wanted or None) for name in item)
        ]
        if len(candidates := with_text or list(lists)) > 1:
            names = ", ".join(candidates)
            problem = f"{self.path.name} could hold its texts in any of: {names}."
            if wanted and with_text:
                paths = [f"{key}.*.{self.options.text_column}" for key in with_text]
                raise ChoiceError(problem, paths)
            raise BiaslyError(
                f"{problem}\nName the list and its field, as in: "
                f"--text-column '{candidates[0]}.*.FIELD'"
            )
        if candidates:
            self._rows_key = key = candidates[0]
            self.rows_path = key, EVERY
            if len(document) > 1:
                self.note(f'The rows are the list "{key}". What is around it was left out.')
