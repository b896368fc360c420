"""A JSON file as a stream of documents, in which a long list at any depth stays on the disk.

A large object is read in outline: its small members are decoded, and each long list is passed over
and left as a LazyList. So a chat's name is known before its messages, wherever the file puts it.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import repeat

from biasly.tables.cells import as_json
from biasly.tables.read.json_stream import JsonStream, LargeValueError
from biasly.tables.read.reader import open_text
from biasly.tables.schema import MAX_ROW_CHARACTERS, BadRow, Cell, Row, RowError, row_too_long
from biasly.tables.spool import InputFile

_MAX_DECODED_AT_ONCE = 200_000  # characters
_MAX_DEPTH = 64  # of values that are larger than that
_NOT_A_ROW = 'a row must be an object or a text.\nWrite it like this: {"text": "Hello"}'


@dataclass(frozen=True, slots=True)
class LazyList:
    """It can be read for as long as its file is open."""

    file: "JsonFile"
    start: int
    size: int


class _Outline(dict[str, Cell]):
    """An object that may hold lazy lists."""

    size = 0


class JsonFile:
    def __init__(self, path: InputFile, encoding: str, resources: ExitStack) -> None:
        self.path, self._encoding, self._resources = path, encoding, resources
        # A compressed file cannot seek, so each stream only moves forward.
        self._idle: list[JsonStream] = []
        self._list_ends: dict[int, int] = {}  # by start, so that none is parsed twice to skip it
        self._skipped = 0  # characters in the lazy lists of the object being read
        # These are known once the first document has been asked for.
        self.is_blank = self.is_array = self.is_one_object = False

    def documents(self, start: int = 0, *, may_be_wrapped: bool = False) -> Iterator[Row | BadRow]:
        """Each line of JSON Lines, or each item of an array. Their cells may be lazy.

        With `may_be_wrapped`, the first object's lists are all lazy, so their items have lines.
        """
        stream = self._stream_at(start)
        self.is_blank, self.is_array = not stream.peek(), stream.peek() == "["
        while character := stream.peek():
            if character == "[" and self.is_array:
                # A syntax error is fatal here, since the next row cannot be found.
                yield from (as_row(*item) for item in self._items(stream))
                may_be_wrapped = False
                if start and stream.peek() == ";":  # the end of a JavaScript statement
                    stream.skip_to(stream.offset + 1)
                continue
            line, offset = stream.line, stream.offset
            row: Row | BadRow
            try:
                if character == '"':
                    row = Row(line, {"text": stream.value(ends_line=True)})
                elif character != "{":
                    raise stream.error(_NOT_A_ROW)
                elif may_be_wrapped:
                    row = Row(line, self._outline(stream, 0, all_lazy=True))
                    self.is_one_object = not stream.peek()
                else:
                    row = Row(line, self._value(stream))
            except RowError as error:
                failed_at = stream.line
                self._idle.append(stream)
                stream = self._stream_at(offset)
                if (raw := stream.skip_row()) is None:
                    raise
                row = BadRow(min(failed_at, line + raw.rstrip().count("\n")), error.problem, raw)
            may_be_wrapped = False
            yield row

    def items(self, lazy: LazyList) -> Iterator[tuple[int, Cell]]:
        stream = self._stream_at(lazy.start)
        try:
            yield from self._items(stream)
        finally:
            self._idle.append(stream)

    def _items(self, stream: JsonStream, depth: int = 0) -> Iterator[tuple[int, Cell]]:
        for _ in stream.array():
            stream.peek()
            yield stream.line, self._value(stream, depth)

    def _stream_at(self, offset: int) -> JsonStream:
        if behind := [stream for stream in self._idle if stream.offset <= offset]:
            self._idle.remove(stream := max(behind, key=lambda stream: stream.offset))
        else:
            file = self._resources.enter_context(open_text(self.path, self._encoding))
            stream = JsonStream(file, self.path)
        stream.skip_to(offset)
        return stream

    def _value(self, stream: JsonStream, depth: int = 0, *, lazy_list: bool = False) -> Cell:
        opening = stream.peek()
        if opening == "[" and (lazy_list or stream.offset in self._list_ends):
            return self._lazy_list(stream, depth)
        try:
            return stream.value(limit=_MAX_DECODED_AT_ONCE if opening in "{[" else None)
        except LargeValueError:
            if depth > _MAX_DEPTH:
                raise stream.too_deep() from None
        return self._lazy_list(stream, depth) if opening == "[" else self._outline(stream, depth)

    def _lazy_list(self, stream: JsonStream, depth: int) -> LazyList:
        start, skipped = stream.offset, self._skipped
        if start in self._list_ends:
            stream.skip_to(self._list_ends[start])
        else:
            for _ in self._items(stream, depth + 1):
                pass
            self._list_ends[start] = stream.offset
        self._skipped = skipped + stream.offset - start
        return LazyList(self, start, stream.offset - start)

    def _outline(self, stream: JsonStream, depth: int, *, all_lazy: bool = False) -> _Outline:
        outline, line, start, skipped = _Outline(), stream.line, stream.offset, self._skipped
        for key in stream.members():
            if key in outline:
                raise stream.repeated_key()
            outline[key] = self._value(stream, depth + 1, lazy_list=all_lazy)
            outline.size = stream.offset - start
            if outline.size - (self._skipped - skipped) > MAX_ROW_CHARACTERS:
                raise row_too_long(self.path, f"line {line}")
        return outline


@contextmanager
def open_json(path: InputFile, encoding: str) -> Iterator[JsonFile]:
    with ExitStack() as resources:
        yield JsonFile(path, encoding, resources)


def is_list(value: Cell) -> bool:
    return isinstance(value, list | LazyList)


def items_of(value: Cell, line: int = 0) -> Iterator[tuple[int, Cell]]:
    """A list's items, each with its own line or else this one. Anything else has no items."""
    if isinstance(value, LazyList):
        return value.file.items(value)
    return zip(repeat(line), value if isinstance(value, list) else ())


def first_object(value: Cell) -> dict[str, Cell]:
    return next((item for _, item in items_of(value) if isinstance(item, dict)), {})


def loaded(value: Cell, path: InputFile, line: int) -> Cell:
    """The value with its lazy lists read, to be kept in a row."""
    if not isinstance(value, LazyList | _Outline):
        return value
    if value.size > MAX_ROW_CHARACTERS:
        raise row_too_long(path, f"line {line}")
    if isinstance(value, LazyList):
        return [loaded(item, path, line) for _, item in items_of(value)]
    return {key: loaded(member, path, line) for key, member in value.items()}


def as_row(line: int, item: Cell) -> Row | BadRow:
    if isinstance(item, str | dict):
        return Row(line, {"text": item} if isinstance(item, str) else item)
    if isinstance(item, LazyList):
        item = loaded(item, item.file.path, line)
    return BadRow(line, _NOT_A_ROW, as_json(item))
