"""Formats by file extension."""

from enum import Enum, auto
from pathlib import Path

from biasly.errors import BiaslyError
from biasly.tables.model import ReadOptions
from biasly.tables.read.source import Source, empty_file


class Format(Enum):
    CSV = auto()
    TSV = auto()
    JSON = auto()
    JSON_LINES = auto()
    PARQUET = auto()
    XLSX = auto()
    LINES = auto()

    @property
    def is_nested(self) -> bool:
        return self in (Format.JSON, Format.JSON_LINES)


_FORMAT_OF_EXTENSION = {
    ".csv": Format.CSV,
    ".tsv": Format.TSV,
    ".jsonl": Format.JSON_LINES,
    ".ndjson": Format.JSON_LINES,
    ".json": Format.JSON,
    ".parquet": Format.PARQUET,
    ".xlsx": Format.XLSX,
    ".txt": Format.LINES,
}
_EXTENSIONS = ", ".join(_FORMAT_OF_EXTENSION)


def output_format(path: Path) -> Format:
    if found := _FORMAT_OF_EXTENSION.get(path.suffix.lower()):
        return found
    raise BiaslyError(
        f"The name {path.name} does not say which format to write.\nEnd it in one of: {_EXTENSIONS}"
    )


def open_source(path: Path, options: ReadOptions) -> Source:
    found = _FORMAT_OF_EXTENSION.get(path.suffix.lower())
    if found is None:
        packed = path.suffix.lower() in (".gz", ".zst", ".zip", ".bz2", ".xz")
        remedy = "Unpack it" if packed else "Save it"
        raise BiaslyError(
            f"{path.name} is not in a format that Biasly reads.\n"
            f"{remedy} to a file ending in one of: {_EXTENSIONS}"
        )
    if options.sheet is not None and found is not Format.XLSX:
        raise BiaslyError(f"{path.name} is not a workbook, so it has no sheets. Drop --sheet.")
    if path.stat().st_size == 0:
        raise empty_file(path)

    match found:
        case Format.CSV | Format.TSV:
            from biasly.tables.read.delimited import DelimitedSource

            return DelimitedSource(path, options)
        case Format.JSON | Format.JSON_LINES:
            from biasly.tables.read.json_rows import JsonSource

            return JsonSource(path, options, may_be_wrapped=found is Format.JSON)
        case Format.PARQUET:
            from biasly.tables.read.parquet import ParquetSource

            return ParquetSource(path, options)
        case Format.XLSX:
            from biasly.tables.read.xlsx import XlsxSource

            return XlsxSource(path, options)
        case Format.LINES:
            from biasly.tables.read.lines import open_text_file

            return open_text_file(path, options)
