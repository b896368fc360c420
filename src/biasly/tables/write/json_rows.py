"""JSON Lines, or a JSON array with one row a line."""

import re
from collections.abc import Iterable
from pathlib import Path

from biasly.tables.cells import as_json
from biasly.tables.model import Row

# Legal inside a JSON string, but many line readers split at them.
_UNICODE_LINE_BREAK = re.compile("[\x85\u2028\u2029]")


def write(path: Path, rows: Iterable[Row], *, as_array: bool) -> None:
    # `backslashreplace` writes half a surrogate pair just as JSON escapes it.
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        if not as_array:
            file.writelines(f"{_line(row)}\n" for row in rows)
            return
        file.write("[")
        file.writelines(f"{',' if index else ''}\n{_line(row)}" for index, row in enumerate(rows))
        file.write("\n]\n")


def _line(row: Row) -> str:
    return _UNICODE_LINE_BREAK.sub(lambda found: f"\\u{ord(found[0]):04x}", as_json(row.cells))
