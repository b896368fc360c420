"""Reads Parquet one record batch at a time."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from uuid import UUID

from arro3.core import Array, DataType, Field, Schema
from arro3.io import read_parquet

from biasly.errors import BiaslyError
from biasly.tables.read.reader import Reader, unique_keys
from biasly.tables.schema import Cell, ReadOptions, Row
from biasly.tables.spool import InputFile

_BATCH_ROWS = 256
_NANOSECONDS = re.compile(r"\.\d{7}")
_PROBE_SCRIPT = f"""
import sys, arro3.io
for batch in arro3.io.read_parquet(sys.stdin.buffer, batch_size={_BATCH_ROWS}):
    pass
"""


class ParquetReader(Reader):
    unit = "row"

    def __init__(self, path: InputFile, options: ReadOptions) -> None:
        super().__init__(path, options)
        _check_readable(path)
        with path.open("rb") as file:
            schema = read_parquet(file).schema
        self.headers = unique_keys(schema.names)
        self._fields = [schema.field(i).with_name(key) for i, key in enumerate(self.headers)]
        self.arrow_schema = Schema(self._fields, metadata=schema.metadata)

    def rows(self) -> Iterator[Row]:
        number = 0
        with self.path.open("rb") as file:
            # Given a Python file, the library would take Ctrl-C during a read for damage.
            source = self.path if isinstance(self.path, Path) else file
            for batch in read_parquet(source, batch_size=_BATCH_ROWS):
                columns = map(self._cells, self._fields, batch.columns)
                for index, cells in enumerate(zip(*columns, strict=True)):
                    number += 1
                    named = dict(zip(self.headers, cells, strict=True))
                    yield Row(number, named, arrow_origin=(batch, index))

    def _cells(self, field: Field, column: Array) -> list[Cell]:
        try:
            cells = _python_values(field, column)
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a Rust panic is not an Exception
            raise BiaslyError(
                f'"{field.name}" in {self.path.name} holds a value that cannot be read, such as '
                "a date out of range.\nExport the table without that column."
            ) from error
        if field.name != self.text_key:
            return cells
        try:  # older writers store text as plain bytes
            return [c.decode(self.options.encoding) if isinstance(c, bytes) else c for c in cells]
        except UnicodeError:
            raise BiaslyError(
                f'"{field.name}" in {self.path.name} holds bytes that are not '
                f"{self.options.encoding.upper()} text.\n"
                "Name their encoding with --encoding, or another column with --text-column."
            ) from None


def _check_readable(path: InputFile) -> None:
    """Read the file once in a child process, since damage can make the library abort."""
    with path.open("rb") as file:
        command = [sys.executable, "-P", "-c", _PROBE_SCRIPT]
        trial = subprocess.run(command, stdin=file, capture_output=True, check=False)
    if trial.returncode:
        raise BiaslyError(
            f"{path.name} cannot be read as Parquet. It may be damaged, cut short or in another "
            "format.\nExport it again, or give it the extension of its format."
        )


def _python_values(field: Field, column: Array) -> list[Cell]:
    if DataType.is_float32(column.type):  # 0.1, not the 0.10000000149 of a widened float
        return [text and float(text) for text in _as_strings(column)]
    if DataType.is_temporal(column.type):
        return _temporal_values(column)
    cells: list[Cell] = list(column.to_pylist())
    if field.metadata.get(b"ARROW:extension:name") == b"arrow.uuid":
        return [cell and str(UUID(bytes=cell)) for cell in cells]
    return cells


def _as_strings(column: Array) -> list[Cell]:
    return list(column.cast(DataType.string()).to_pylist())


def _temporal_values(column: Array) -> list[Cell]:
    """Dates and times, as text where Python's types would lose nanoseconds or the year."""
    with suppress(Exception):  # the library has no narrower type for a value out of range
        moments = list(column.to_pylist())
        if moments.count(None) == column.null_count:
            return [
                text if text and _NANOSECONDS.search(text) else moment
                for text, moment in zip(_as_strings(column), moments, strict=True)
            ]
    if len(column) > 1:
        return [_temporal_values(column.slice(index, 1))[0] for index in range(len(column))]
    with suppress(Exception):
        if not DataType.is_duration(column.type):
            return _as_strings(column)
    # Databases store "infinity" as a time beyond any calendar, so keep the stored integer.
    return _as_strings(column.cast(DataType.int64()))
