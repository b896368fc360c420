"""The file formats and their extensions."""

from enum import StrEnum
from pathlib import Path

from biasly.errors import BiaslyError
from biasly.tables.compression import compression_of
from biasly.tables.spool import InputFile


class Format(StrEnum):
    CSV = "csv"
    TSV = "tsv"
    JSON_LINES = "jsonl"
    JSON = "json"
    PARQUET = "parquet"
    XLSX = "xlsx"
    LINES = "txt"
    # Exports, which are only read:
    XML = "xml"
    JAVASCRIPT = "js"
    WEBVTT = "vtt"
    SUBRIP = "srt"
    WHATSAPP = "whatsapp"

    @property
    def is_writable(self) -> bool:
        return self in ("csv", "tsv", "jsonl", "json", "parquet", "xlsx", "txt")

    @property
    def is_nested(self) -> bool:
        return self in (Format.JSON, Format.JSON_LINES)

    @property
    def is_text(self) -> bool:
        return self not in (Format.PARQUET, Format.XLSX)


_FORMAT_OF_EXTENSION = {f".{known}": known for known in Format if known is not Format.WHATSAPP}
_FORMAT_OF_EXTENSION[".ndjson"] = Format.JSON_LINES
EXTENSIONS = ", ".join(_FORMAT_OF_EXTENSION)
_OUTPUT_EXTENSIONS = ", ".join(e for e, known in _FORMAT_OF_EXTENSION.items() if known.is_writable)


def extension_of(path: InputFile) -> str:
    """The extension before any .gz or .zst."""
    return Path(path.name.lower().removesuffix(compression_of(path))).suffix


def format_of(path: InputFile) -> Format | None:
    return _FORMAT_OF_EXTENSION.get(extension_of(path))


def output_format(path: Path) -> Format:
    found = format_of(path)
    if found is None or not found.is_writable:
        raise BiaslyError(
            f"The name {path.name} does not say which format to write.\n"
            f"End it in one of: {_OUTPUT_EXTENSIONS}"
        )
    if compression_of(path) and not found.is_text:
        raise BiaslyError(f"A .{found} file is compressed already. Name it {path.stem}.")
    return found
