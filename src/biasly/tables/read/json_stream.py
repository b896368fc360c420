"""Python's JSON decoder over a sliding window, for files larger than memory.

Streaming parsers such as yajl respell numbers, turn a lone surrogate into "?" and refuse
the NaN that Python exports hold. The standard decoder can keep all three.
"""

import json
import re
from collections.abc import Iterator
from typing import TextIO

from biasly.tables.cells import JsonNumber
from biasly.tables.schema import MAX_ROW_CHARACTERS, Cell, RowError, row_too_long
from biasly.tables.spool import InputFile

_CHUNK = 65_536
_MAX_TOKEN_LENGTH = 32  # a token this near the window's end may have been cut by it
_SPACE = re.compile(r"[\s\ufeff]*")  # files joined end to end each bring their own BOM
_LINE_END = re.compile(r"[ \t]*(?:\n|\Z)")
# A line that starts a row. An indented one, or a closing bracket, belongs to the row above.
_NEXT_ROW = re.compile(r"\n(?=[^\s}\]]|[ \t]+\{.*\}[ \t]*\n)")


class LargeValueError(Exception):
    """A value is longer than its reader would hold."""


class _RepeatedKeyError(Exception):
    pass


def _object(pairs: list[tuple[str, Cell]]) -> dict[str, Cell]:
    result = dict(pairs)
    if len(result) < len(pairs):
        raise _RepeatedKeyError
    return result


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object,
    parse_int=JsonNumber,
    parse_float=JsonNumber,
    parse_constant=JsonNumber,
)


class JsonStream:
    def __init__(self, file: TextIO, path: InputFile) -> None:
        self._file = file
        self._path = path
        self._window = ""
        self._position = 0
        self._window_offset = 0
        self.line = 1

    @property
    def offset(self) -> int:
        """How many characters of the file lie behind."""
        return self._window_offset + self._position

    def skip_to(self, offset: int) -> None:
        while True:
            self._move_to(min(len(self._window), offset - self._window_offset))
            if self.offset == offset or not self._read_more():
                return

    def peek(self) -> str:
        """The next character that is not space, or "" at the end."""
        while True:
            space = _SPACE.match(self._window, self._position)
            self._move_to(space.end() if space else self._position)
            if self._position < len(self._window) or not self._read_more():
                return self._window[self._position : self._position + 1]

    def value(self, *, ends_line: bool = False, limit: int | None = None) -> Cell:
        """The value that comes next. After an error the stream is still before it."""
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._window, self._position)
            except json.JSONDecodeError as error:
                was_cut = error.msg.startswith("Unterminated") or self._is_near_end(error.pos)
                if was_cut and limit and len(self._window) - self._position > limit:
                    raise LargeValueError from None
                if was_cut and self._read_more():
                    continue
                reason = error.msg.removesuffix(" at").removesuffix(" starting").lower()
                error_line = self.line + self._window.count("\n", self._position, error.pos)
                elsewhere = f", on line {error_line}" if error_line != self.line else ""
                raise self._invalid(reason + elsewhere) from None
            except _RepeatedKeyError:
                raise self.repeated_key() from None
            except RecursionError:
                raise self.too_deep() from None
            if not (self._is_near_end(end) and self._read_more()):
                if ends_line and not _LINE_END.match(self._window, end):
                    raise self._invalid("more follows a text")
                self._move_to(end)
                return value

    def skip_row(self) -> str | None:
        """Skip a malformed row and return it, or None if it has no end within the limit."""
        try:
            while not (end := _NEXT_ROW.search(self._window, self._position)) and self._read_more():
                pass
        except RowError:
            return None
        raw = self._window[self._position : end.end() if end else None]
        self._move_to(self._position + len(raw))
        return raw

    def array(self) -> Iterator[None]:
        """Stop before each item of the array that comes next. The caller reads the item."""
        return self._entries("[", "]")

    def members(self) -> Iterator[str]:
        """Stop before each value of the object that comes next. The caller reads the value."""
        for _ in self._entries("{", "}"):
            if self.peek() != '"':
                raise self._invalid("expecting a name in double quotes")
            key = self.value()
            self._expect(":")
            yield key

    def error(self, problem: str) -> RowError:
        return RowError(self._path, f"line {self.line}", problem)

    def repeated_key(self) -> RowError:
        return self.error("an object has the same key twice.\nKeep one of them.")

    def too_deep(self) -> RowError:
        return self.error("the row is nested too deeply.\nFlatten it first.")

    def _invalid(self, reason: str) -> RowError:
        return self.error(
            f"this is not valid JSON ({reason}).\n"
            "Fix or remove the row. If the file was cut short, export it again."
        )

    def _entries(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        if self.peek() != closing:
            yield
            while self.peek() == ",":
                self._expect(",")
                yield
        self._expect(closing)

    def _expect(self, character: str) -> None:
        if self.peek() != character:
            raise self._invalid(f"expecting '{character}'")
        self._position += 1

    def _is_near_end(self, position: int) -> bool:
        return len(self._window) - position < _MAX_TOKEN_LENGTH

    def _move_to(self, position: int) -> None:
        self.line += self._window.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        held = len(self._window) - self._position
        room = MAX_ROW_CHARACTERS + _MAX_TOKEN_LENGTH - held
        if room <= 0:
            raise row_too_long(self._path, f"line {self.line}")
        # Doubling keeps the cost of decoding a long row again and again linear.
        more = self._file.read(min(max(_CHUNK, held), room))
        if more:
            self._window_offset += self._position
            self._window, self._position = self._window[self._position :] + more, 0
        return bool(more)
