"""Writes Parquet. Columns read from Parquet are copied as Arrow arrays to keep their types."""

import io
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import IO, Any, cast

from arro3.core import Array, DataType, Field, RecordBatch, RecordBatchReader, Schema
from arro3.io import write_parquet

from biasly.tables.cells import as_number, as_text, as_unicode
from biasly.tables.schema import Cell, Column, ColumnType, Layout, Row

_BATCH_ROWS = 256
_ROW_GROUP_CHARACTERS = 16_000_000  # a row group stays in memory until it is full
_MAX_ROWS_IN_GROUP = 100_000
_ARROW_TYPES = {
    ColumnType.BOOLEAN: DataType.bool(),
    ColumnType.INTEGER: DataType.int64(),
    ColumnType.FLOAT: DataType.float64(),
    ColumnType.DATE: DataType.date32(),
    ColumnType.DATETIME: DataType.timestamp("us"),
    ColumnType.TIME: DataType.time64("us"),
}


class _ErrorRelay(io.RawIOBase):
    """Holds an exception until the Rust library returns, since it would garble it or panic."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.error: BaseException | None = None

    def write(self, data: Any) -> int:
        try:
            self._file.write(data)
        except BaseException as error:
            self.error = self.error or error
        return len(data)

    def feed(self, batches: Iterator[RecordBatch]) -> Iterator[RecordBatch]:
        try:
            while self.error is None and (batch := next(batches, None)) is not None:
                yield batch
        except BaseException as error:
            self.error = self.error or error


def write(path: Path, layout: Layout, rows: Iterable[Row]) -> None:
    source = layout.arrow_schema
    positions = {} if source is None else {key: n for n, key in enumerate(source.names)}
    copied = {c.key: positions[c.key] for c in layout.columns if positions and not c.is_added}
    fields = [
        source.field(copied[column.key]) if column.key in copied else _field(column)
        for column in layout.columns
    ]
    schema = Schema(fields, metadata=None if source is None else source.metadata)
    row_length = 1 + layout.characters // max(layout.row_count, 1)
    group_rows = min(_MAX_ROWS_IN_GROUP, max(1, _ROW_GROUP_CHARACTERS // row_length))

    def batch_of(chunk: list[Row]) -> RecordBatch:
        origins = [row.arrow_origin for row in chunk if row.arrow_origin]
        indices = Array([index for _, index in origins], DataType.uint32())
        arrays = [
            origins[0][0].column(copied[column.key]).take(indices)
            if column.key in copied
            else _array(column.kind, [row.cells.get(column.key) for row in chunk])
            for column in layout.columns
        ]
        return RecordBatch.from_arrays(arrays, schema=schema)

    with path.open("wb") as file:
        relay = _ErrorRelay(file)
        batches = relay.feed(map(batch_of, _chunks(rows, min(_BATCH_ROWS, group_rows))))
        write_parquet(
            RecordBatchReader.from_batches(schema, batches),
            cast("IO[bytes]", relay),
            compression="snappy",
            max_row_group_size=group_rows,
        )
        if relay.error:
            raise relay.error


def _chunks(rows: Iterable[Row], size: int) -> Iterator[list[Row]]:
    """Runs of rows, each from a single source batch."""
    for _, run in groupby(rows, lambda row: row.arrow_origin and id(row.arrow_origin[0])):
        while chunk := list(islice(run, size)):
            yield chunk


def _field(column: Column) -> Field:
    arrow_type = _ARROW_TYPES.get(column.kind, DataType.string())
    return Field(as_unicode(column.key), arrow_type, nullable=True)


def _array(kind: ColumnType, cells: list[Cell]) -> Array:
    if kind is ColumnType.BOOLEAN:
        return Array(cells, _ARROW_TYPES[kind])
    if kind in (ColumnType.INTEGER, ColumnType.FLOAT):
        return Array([None if c is None else as_number(c) for c in cells], _ARROW_TYPES[kind])
    texts = Array([None if c is None else as_unicode(as_text(c)) for c in cells], DataType.string())
    # The library builds dates and times only by parsing their ISO form.
    return texts.cast(_ARROW_TYPES[kind]) if kind in _ARROW_TYPES else texts
