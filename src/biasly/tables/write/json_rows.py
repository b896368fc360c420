"""Writes JSON Lines, or a JSON array with one row a line."""

import re
from collections.abc import Iterable
from typing import TextIO

from biasly.tables.cells import as_json
from biasly.tables.schema import Row

# Legal inside a JSON string, but many line readers split at them.
_UNICODE_LINE_BREAK = re.compile("[\x85\u2028\u2029]")


def write(file: TextIO, rows: Iterable[Row], *, as_array: bool) -> None:
    if not as_array:
        file.writelines(f"{_line(row)}\n" for row in rows)
        return
    file.write("[")
    file.writelines(f"{',' if index else ''}\n{_line(row)}" for index, row in enumerate(rows))
    file.write("\n]\n")


def _line(row: Row) -> str:
    return _UNICODE_LINE_BREAK.sub(lambda found: f"\\u{ord(found[0]):04x}", as_json(row.cells))
