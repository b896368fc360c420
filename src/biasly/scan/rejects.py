"""Malformed rows, set aside whole with their places and reasons."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import mkstemp

from biasly.scan.summary import Summary
from biasly.tables import Row, Table
from biasly.tables.output import replacing
from biasly.tables.write import json_rows

_EXAMPLES = 5


def set_aside(
    tables: Sequence[Table], names: Mapping[Path, str], path: Path | None, summary: Summary
) -> None:
    def described() -> Iterator[Row]:
        for table in tables:
            for bad in table.bad_rows():
                if len(summary.bad_row_examples) < _EXAMPLES:
                    example = table.error_at(bad, bad.problem.partition("\n")[0])
                    summary.bad_row_examples.append(str(example))
                summary.bad_rows += 1
                place = {"file": names[table.path], "line": bad.number}
                problem = bad.problem.replace("\n", " ")
                yield Row(bad.number, {**place, "problem": problem, "raw": bad.raw})

    if path is None:
        handle, name = mkstemp(".rejected.jsonl", "biasly-")
        os.close(handle)
        path = Path(name)
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        json_rows.write(file, described(), as_array=False)
    summary.rejected_file = path
