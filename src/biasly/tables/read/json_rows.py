"""Reads JSON Lines, a JSON array, or an array inside an object, whichever the file holds."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from biasly.errors import BiaslyError
from biasly.tables.cells import as_json
from biasly.tables.read.json_stream import JsonStream
from biasly.tables.read.reader import Reader, open_text
from biasly.tables.schema import BadRow, Cell, EmptyFileError, ReadOptions, Row, RowError
from biasly.tables.spool import InputFile
from biasly.tables.text_column import header_matches

_NOT_A_ROW = 'a row must be an object or a text.\nWrite it like this: {"text": "Hello"}'


class JsonReader(Reader):
    def __init__(self, path: InputFile, options: ReadOptions, *, may_be_wrapped: bool) -> None:
        super().__init__(path, options)
        with self._open() as stream:
            first_character = stream.peek()
            if not first_character:
                raise EmptyFileError(path)
            self._has_arrays = first_character == "["
            self._rows_key = None
            if may_be_wrapped and first_character == "{":
                with suppress(RowError):  # `rows` meets it again, and may recover
                    self._rows_key = self._find_wrapped_rows(stream)

    def rows(self) -> Iterator[Row | BadRow]:
        with self._open() as stream:
            if self._rows_key is None:
                while character := stream.peek():
                    if character == "[" and self._has_arrays:
                        yield from (self._item(stream) for _ in stream.array())
                    else:
                        yield self._line(stream)
                return
            for key in stream.members():
                if key == self._rows_key:
                    for _ in stream.array():
                        yield self._item(stream)
                else:
                    _skip_value(stream)

    @contextmanager
    def _open(self) -> Iterator[JsonStream]:
        with open_text(self.path, self.options.encoding) as file:
            yield JsonStream(file, self.path)

    def _item(self, stream: JsonStream) -> Row | BadRow:
        """An item of an array. A syntax error is fatal here, since the next row cannot be found."""
        stream.peek()
        line, value = stream.line, stream.value()
        if isinstance(value, str | dict):
            return Row(line, {"text": value} if isinstance(value, str) else value)
        return BadRow(line, _NOT_A_ROW, as_json(value))

    def _line(self, stream: JsonStream) -> Row | BadRow:
        line = stream.line
        try:
            if stream.peek() == "{":
                return Row(line, stream.value())
            if stream.peek() == '"':
                return Row(line, {"text": stream.value(ends_line=True)})
            raise stream.error(_NOT_A_ROW)
        except RowError as error:
            if (raw := stream.skip_row()) is None:
                raise
            return BadRow(line, error.problem, raw)

    def _find_wrapped_rows(self, stream: JsonStream) -> str | None:
        """The key of the rows in a file like `{"comments": [...]}`. None if it is itself rows."""
        wanted = self.options.text_column and self.options.text_column.partition(".")[0]
        members = {key: _skip_value(stream) for key in stream.members()}
        if stream.peek():
            return None
        lists = {key: names for key, names in members.items() if isinstance(names, set) and names}
        own_texts = [
            k for k, v in members.items() if isinstance(v, str) and header_matches(k, wanted)
        ]
        with_text = [
            k for k, names in lists.items() if any(header_matches(n, wanted) for n in names)
        ]
        candidates = with_text + own_texts or list(lists)
        if not any(key in lists for key in candidates):
            return None
        if len(candidates) > 1:
            raise BiaslyError(
                f"{self.path.name} could hold its texts under any of: {', '.join(candidates)}.\n"
                "Name the field with --text-column, or save the one list as its own file."
            )
        if len(members) > 1:
            self.note(f'The rows are the list "{candidates[0]}". What is around it was left out.')
        return candidates[0]


def _skip_value(stream: JsonStream) -> Cell:
    """Read one value. For an array, which may be huge, give only the keys of its first object."""
    if stream.peek() != "[":
        return stream.value()
    names: set[str] = set()
    for _ in stream.array():
        item = stream.value()
        if not names and isinstance(item, dict):
            names = set(item)
    return names
