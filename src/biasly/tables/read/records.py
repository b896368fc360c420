"""Splits delimited text into records, and recovers after a broken quote."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from biasly.tables.read.reader import read_lines
from biasly.tables.schema import MAX_ROW_CHARACTERS, BadRow
from biasly.tables.spool import InputFile

# Stands in for a carriage return inside a line, where `csv` would end the row. No decoded text
# holds a lone surrogate.
_INNER_RETURN = "\ud800"
_EXCEL_SEPARATOR_LINE = re.compile(r'"?sep=.\W*', re.IGNORECASE)
_BROKEN_QUOTE = (
    "a quoted cell is never closed, or has more text after its closing quote.\n"
    'Quote the whole cell, and write each quote inside it twice: "a ""big"" deal"'
)


@dataclass(frozen=True, slots=True)
class Dialect:
    separator: str
    quoted: bool = True
    spaced: bool = False  # a space follows each separator
    strict: bool = True


class Record(NamedTuple):
    number: int  # of its first line
    cells: list[str]
    lines: list[str]


def read_records(
    path: InputFile, encoding: str, dialect: Dialect, *, after: int = 0
) -> Iterator[Record | BadRow]:
    """The records that are not blank and start below line `after`."""
    file = read_lines(path, encoding)
    pushback: deque[str] = deque()
    number, length, read_twice_before = 1, 0, 0
    lines: list[str] = []

    def tracked_lines() -> Iterator[str]:
        nonlocal number, length
        while line := pushback.popleft() if pushback else next(file, ""):
            if number < after or (number == 1 and _EXCEL_SEPARATOR_LINE.fullmatch(line)):
                number += 1  # a title need not be well-formed
                continue
            lines.append(line)
            length += len(line)
            if length > MAX_ROW_CHARACTERS and len(lines) > 1:
                raise csv.Error
            content = line.rstrip("\r\n")
            yield content.replace("\r", _INNER_RETURN) + line[len(content) :]

    while True:
        try:
            for cells in csv.reader(
                tracked_lines(),
                delimiter=dialect.separator,
                quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
                skipinitialspace=dialect.spaced,
                strict=dialect.strict,
            ):
                if number > after and lines[0].replace(dialect.separator, "").strip():
                    yield Record(number, [c.replace(_INNER_RETURN, "\r") for c in cells], lines)
                number, length, lines = number + len(lines), 0, []
            return
        except csv.Error:
            # The quote may have swallowed valid rows. Each line is read again at most once,
            # so that a file full of broken quotes still takes linear time.
            lost = max(1, min(len(lines), read_twice_before - number))
            if number > after:
                yield BadRow(number, _BROKEN_QUOTE, "".join(lines[:lost]))
            pushback.extendleft(reversed(lines[lost:]))
            read_twice_before = max(read_twice_before, number + len(lines))
            number, length, lines = number + lost, 0, []
