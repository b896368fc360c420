"""Parquet, a batch at a time."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import UUID

from arro3.core import Array, DataType, Field, RecordBatch, Schema
from arro3.io import read_parquet

from biasly.errors import BiaslyError
from biasly.tables.model import Cell, ReadOptions, Row
from biasly.tables.read.source import Source, keyed

_BATCH_ROWS = 256
_NANOSECONDS = re.compile(r"\.\d{7}")
_STANDARD_ERROR = 2


class ParquetSource(Source):
    unit = "row"

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path, options)
        path.open("rb").close()  # so that a lack of permission is not taken for damage
        with self._decoding():
            schema = read_parquet(path).schema
        self.headers = keyed(schema.names)
        self._fields = [schema.field(i).with_name(key) for i, key in enumerate(self.headers)]
        self.arrow_schema = Schema(self._fields, metadata=schema.metadata)

    def rows(self) -> Iterator[Row]:
        with self._decoding():
            batches = read_parquet(self.path, batch_size=_BATCH_ROWS)
        number = 0
        while True:
            with self._decoding():
                batch: RecordBatch | None = next(batches, None)
                if batch is None:
                    return
                columns = list(map(self._cells, self._fields, batch.columns))
            for index, cells in enumerate(zip(*columns, strict=True)):
                number += 1
                named = dict(zip(self.headers, cells, strict=True))
                yield Row(number, named, arrow_origin=(batch, index))

    def _cells(self, field: Field, column: Array) -> list[Cell]:
        kind = column.type
        if DataType.is_float32(kind):  # 0.1, not the 0.10000000149 of a widened float
            return [text and float(text) for text in _spelled(column)]
        if DataType.is_temporal(kind):
            return _moments(column)
        cells: list[Cell] = list(column.to_pylist())
        if field.metadata.get(b"ARROW:extension:name") == b"arrow.uuid":
            return [cell and str(UUID(bytes=cell)) for cell in cells]
        if field.name == self.text_key:  # older writers store text as plain bytes
            return [c.decode(self.options.encoding) if isinstance(c, bytes) else c for c in cells]
        return cells

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        """The library meets damage with a Rust panic: a BaseException, and noise on stderr."""
        standard_error = os.dup(_STANDARD_ERROR)
        try:
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), _STANDARD_ERROR)
            yield
        except (KeyboardInterrupt, SystemExit, MemoryError):
            raise
        except UnicodeError:
            raise BiaslyError(
                f'"{self.text_key}" in {self.path.name} holds bytes that are not '
                f"{self.options.encoding.upper()} text.\n"
                "Name their encoding with --encoding, or another column with --text-column."
            ) from None
        except BaseException as error:
            raise BiaslyError(
                f"{self.path.name} cannot be read as Parquet. It may be damaged, cut short or "
                "in another format.\nExport it again, or give it the extension of its format."
            ) from error
        finally:
            os.dup2(standard_error, _STANDARD_ERROR)
            os.close(standard_error)


def _spelled(column: Array) -> list[Cell]:
    return list(column.cast(DataType.string()).to_pylist())


def _moments(column: Array) -> list[Cell]:
    """Dates and times, as ISO text where Python's types would lose nanoseconds or the year."""
    texts = _spelled(column)
    try:
        moments = column.to_pylist()
    except Exception:  # the library has no narrower type for a value out of range
        return texts
    return [
        text if text and _NANOSECONDS.search(text) else moment
        for text, moment in zip(texts, moments, strict=True)
    ]
