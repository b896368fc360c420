"""The base class of the readers, and the helpers that they share."""

import codecs
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from biasly.errors import BiaslyError
from biasly.tables.archive import ALWAYS_ALLOWED_BYTES
from biasly.tables.compression import DECOMPRESSION_ERRORS, compression_of, open_compressed
from biasly.tables.formats import Format
from biasly.tables.markup import Markup
from biasly.tables.schema import (
    MAX_ROW_CHARACTERS,
    BadRow,
    ReadOptions,
    Row,
    row_too_long,
)
from biasly.tables.spool import InputFile

_START_CHARACTERS = 16_384
_PROBED_BYTES = 1_000_000


class Reader(ABC):
    format: Format
    unit = "line"  # what a row's number counts
    is_delimited = False
    pads_columns = False  # whether a column with no name and no values is mere padding
    is_array = is_one_object = False  # the outermost shape of a JSON file
    rows_path: tuple[str, ...] = ()  # where the rows are, if they are the items of a nested list
    recognised = ""  # what the file was taken for, if more than a table: "a Slack export"
    is_export = False  # if so, it knows where all of its texts are
    markup: Markup | None = None  # of the texts

    def __init__(self, path: InputFile, options: ReadOptions) -> None:
        self.path = path
        self.options = options
        self.headers: dict[str, str] = {}  # by column key; empty where each row names its own
        self.text_key: str | None = None  # set once the text column is chosen
        self.notes: list[str] = []
        self.left_out: Counter[str] = Counter()  # what is no message, by kind, after a full read
        self.sheet_name: str | None = None
        self.arrow_schema: Any = None

    @abstractmethod
    def rows(self) -> Iterator[Row | BadRow]:
        """Every row, from the start."""

    def documents(self) -> Iterator[Row | BadRow]:
        """The rows, in which a list may still be on the disk until the next row is asked for."""
        return self.rows()

    def close(self) -> None:  # noqa: B027 - most readers hold nothing open
        pass

    def place(self, number: int) -> str:
        return f"{self.unit} {number}"

    def note(self, message: str) -> None:
        """Add a note for the user, only once however often the file is read."""
        if message not in self.notes:
            self.notes.append(message)


def unique_keys(headers: Iterable[str]) -> dict[str, str]:
    """Headers by unique key: a repeat of `note` becomes `note_2`."""
    headers = list(headers)
    reserved = set(headers)
    repeats: dict[str, int] = {}
    result: dict[str, str] = {}
    for header in headers:
        key = header
        while key in result or (key != header and key in reserved):
            repeats[header] = repeats.get(header, 1) + 1
            key = f"{header}_{repeats[header]}"
        result[key] = header
    return result


@contextmanager
def open_text(path: InputFile, encoding: str, *, newline: str | None = None) -> Iterator[TextIO]:
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    try:
        with open_compressed(path, "r", "utf-8-sig" if is_utf8 else encoding, newline) as file:
            yield file
    except DECOMPRESSION_ERRORS:
        raise BiaslyError(
            f"{path.name} is cut short, damaged, or not a {compression_of(path) or '.zip'} file.\n"
            "Download or compress it again."
        ) from None
    except UnicodeError:
        raise BiaslyError(
            f"{path.name} is not {encoding.upper()} text.\n"
            "Name its encoding, for example: --encoding cp1252 (older Windows programs) "
            "or --encoding utf-16"
        ) from None


def refuse_bomb(path: InputFile) -> None:
    """Unpack as far as a bomb needs to show itself, which is far quicker than parsing that much."""
    with open_text(path, "utf-8") as file:
        for _ in range(ALWAYS_ALLOWED_BYTES // _PROBED_BYTES + 2):
            file.buffer.read(_PROBED_BYTES)


def read_start(path: InputFile, encoding: str, *, strict: bool = False) -> str:
    """Enough to tell what a file is. Unless `strict`, that is nothing if it cannot be read."""
    try:
        with open_text(path, encoding) as file:
            return file.read(_START_CHARACTERS)
    except BiaslyError:
        if strict:
            raise
        return ""


def read_lines(path: InputFile, encoding: str) -> Iterator[str]:
    """The file's lines with their line ends. One over the limit is never held whole.

    A lone carriage return ends a line only if it ends the first. Elsewhere it is part of a text,
    which pandas writes without quotes.
    """
    limit = MAX_ROW_CHARACTERS + len("\r\n")
    with open_text(path, encoding, newline="") as file:
        first = file.readline(limit)
        ends_in_return = first.endswith("\r") and file.readline(limit) != "\r\n"
    with open_text(path, encoding, newline="" if ends_in_return else "\n") as file:
        for number, line in enumerate(iter(lambda: file.readline(limit + 1), ""), start=1):
            if len(line) > limit:
                raise row_too_long(path, f"line {number}")
            yield line
