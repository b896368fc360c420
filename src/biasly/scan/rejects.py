"""Malformed rows, set aside whole with their places and reasons."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from biasly.files import atomic_write
from biasly.tables import Row, Table
from biasly.tables.spool import InputFile
from biasly.tables.write import json_rows

_EXAMPLES = 5


def rejected_examples(tables: Sequence[Table]) -> list[str]:
    """Where the first few are and what is wrong with them, without their text."""
    errors = (table.error_at(bad, bad.problem) for table in tables for bad in table.bad_rows())
    return [str(error).partition("\n")[0] for error in islice(errors, _EXAMPLES)]


def write_rejected(path: Path, tables: Sequence[Table], names: Mapping[InputFile, str]) -> None:
    def rows() -> Iterator[Row]:
        for table in tables:
            for bad in table.bad_rows():
                place = {"file": names[table.path], "line": bad.number}
                problem = bad.problem.replace("\n", " ")
                yield Row(bad.number, {**place, "problem": problem, "raw": bad.raw})

    with (
        atomic_write(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        json_rows.write(file, rows(), as_array=False)
