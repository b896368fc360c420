"""JSON Lines, a JSON array, or an array inside an object, told apart by content."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from biasly.errors import BiaslyError
from biasly.tables.model import Cell, ReadOptions, Row, RowError
from biasly.tables.read.json_stream import JsonStream
from biasly.tables.read.source import Source, empty_file, open_text
from biasly.tables.text_column import names_text


class JsonSource(Source):
    def __init__(self, path: Path, options: ReadOptions, *, may_be_wrapped: bool) -> None:
        super().__init__(path, options)
        with self._open() as stream:
            first_character = stream.peek()
            if not first_character:
                raise empty_file(path)
            is_candidate = may_be_wrapped and first_character == "{"
            self._rows_key = self._find_wrapped_rows(stream) if is_candidate else None

    def rows(self) -> Iterator[Row]:
        with self._open() as stream:
            if self._rows_key is None:
                while character := stream.peek():
                    for _ in stream.array() if character == "[" else range(1):
                        yield self._row(stream)
                return
            for key in stream.members():
                if key == self._rows_key:
                    for _ in stream.array():
                        yield self._row(stream)
                else:
                    _skim(stream)

    @contextmanager
    def _open(self) -> Iterator[JsonStream]:
        with open_text(self.path, self.options.encoding) as file:
            yield JsonStream(file, self.path)

    def _row(self, stream: JsonStream) -> Row:
        stream.peek()
        line = stream.line
        value = stream.value()
        if isinstance(value, str):
            return Row(line, {"text": value})
        if not isinstance(value, dict):
            raise RowError(
                self.path,
                self.place(line),
                'a row must be an object or a text.\nWrite it like this: {"text": "Hello"}',
            )
        return Row(line, value)

    def _find_wrapped_rows(self, stream: JsonStream) -> str | None:
        """The key of the rows in a file like `{"comments": [...]}`. None if it is itself rows."""
        wanted = self.options.text_column
        members = {key: _skim(stream) for key in stream.members()}
        if stream.peek():
            return None
        lists = {key: names for key, names in members.items() if isinstance(names, set) and names}
        own_texts = [k for k, v in members.items() if isinstance(v, str) and names_text(k, wanted)]
        with_text = [k for k, names in lists.items() if any(names_text(n, wanted) for n in names)]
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


def _skim(stream: JsonStream) -> Cell:
    """Read one value. For an array, which may be huge, give only the keys of its first object."""
    if stream.peek() != "[":
        return stream.value()
    names: set[str] = set()
    for _ in stream.array():
        item = stream.value()
        if not names and isinstance(item, dict):
            names = set(item)
    return names
