"""Malformed rows, saved whole with their locations and reasons."""

from itertools import islice
from pathlib import Path

from biasly.files import atomic_write
from biasly.tables import Row
from biasly.tables.concat import ConcatTable
from biasly.tables.write import json_rows

_EXAMPLES = 5


def rejected_examples(source: ConcatTable) -> list[str]:
    """Where the first few are and what is wrong with them, without their text."""
    errors = (t.error_at(bad, bad.problem) for t in source.tables for bad in t.bad_rows())
    return [str(error).partition("\n")[0] for error in islice(errors, _EXAMPLES)]


def write_rejected(path: Path, source: ConcatTable) -> None:
    records = (
        {"file": name, "line": b.number, "problem": b.problem.replace("\n", " "), "raw": b.raw}
        for table, name in source.names.items()
        for b in table.bad_rows()
    )
    with (
        atomic_write(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        json_rows.write(file, (Row(0, record) for record in records), as_array=False)
