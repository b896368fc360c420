"""The types that readers produce and writers consume."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from biasly.errors import BiaslyError
from biasly.tables.formats import Format
from biasly.tables.spool import InputFile

MAX_ROW_CHARACTERS = 10_000_000
MAX_COLUMNS = 16_384

# None, str, bool, int, float, Decimal, JsonNumber, bytes, a date, time or duration, or lists and
# dicts of those.
Cell = Any


class RowError(BiaslyError):
    """A row is malformed."""

    def __init__(self, path: InputFile, place: str, problem: str) -> None:
        super().__init__(f"{path.name}, {place}: {problem}")
        self.problem = problem


class ChoiceError(BiaslyError):
    """The user must say where the texts are, with one of these values of --text-column."""

    def __init__(self, problem: str, paths: Sequence[str], command: Sequence[str] = ()) -> None:
        commands = (shlex.join([*command, "--text-column", path]) for path in paths)
        super().__init__("\n  ".join([f"{problem}\nChoose one:", *commands]))
        self.problem, self.paths = problem, paths


class EmptyFileError(BiaslyError):
    def __init__(self, path: InputFile) -> None:
        super().__init__(f"{path.name} is empty. Export it again, or name another file.")


def file_changed(path: InputFile) -> BiaslyError:
    return BiaslyError(
        f"{path.name} changed while it was being read.\nWait until it is complete, or use a copy."
    )


def row_too_long(path: InputFile, place: str) -> RowError:
    return RowError(
        path,
        place,
        f"the row is longer than the limit of {MAX_ROW_CHARACTERS:,} characters.\n"
        "Look there for a quote that is never closed, or split the row.",
    )


class ColumnType(Enum):
    """The narrowest type that holds every cell of a column unchanged."""

    EMPTY = auto()
    TEXT = auto()
    BOOLEAN = auto()
    INTEGER = auto()
    FLOAT = auto()
    DATE = auto()
    DATETIME = auto()
    TIME = auto()
    NESTED = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    text_column: str | None = None  # a name, a dotted path with or without *, or a position from 1
    encoding: str = "utf-8"
    sheet: str | None = None
    has_header: bool = True
    format: Format | None = None  # overrides the extension
    detects_markup: bool = True  # off when the user has said how to read the texts
    needs_text: bool = True  # if not, a table with no obvious text column opens without one
    max_text_length: int | None = None  # a row with more characters of text is malformed
    skip_bad_rows: bool = False  # leave malformed rows out, rather than stop at the first


@dataclass(frozen=True, slots=True)
class Column:
    key: str  # unique in its table
    header: str  # as the file has it, so perhaps blank or repeated
    kind: ColumnType
    longest: int = 0  # UTF-16 units in its longest cell, which is how spreadsheets count
    longest_at: str = ""  # "line 7"
    first_nested_at: str = ""  # where it first holds a list or an object, if ever
    cell_count: int = 0  # the rows that have it, which in JSON need not be all
    is_added: bool = False  # not read from the source, even if that had one of the same name


@dataclass(slots=True)
class Row:
    number: int  # its line in a text file, else its row, from 1
    cells: dict[str, Cell]  # by column key; a JSON row may lack some
    # What only a writer of the same format can use:
    number_formats: Mapping[str, str] | None = None  # xlsx, by column key
    arrow_origin: tuple[Any, int] | None = None  # Parquet: the record batch and the index in it


@dataclass(frozen=True, slots=True)
class BadRow:
    """A malformed row, after which reading can continue."""

    number: int
    problem: str  # never quotes the row
    raw: str


@dataclass(frozen=True, slots=True)
class Layout:
    """What a writer must know before the first row."""

    columns: tuple[Column, ...]
    row_count: int
    characters: int  # in all cells together, roughly
    is_filtered: bool = False  # only some of the rows counted will come
    wraps: bool = False  # a spreadsheet should wrap long texts
    sheet_name: str | None = None
    arrow_schema: Any = None  # of a Parquet source, with column keys for field names
