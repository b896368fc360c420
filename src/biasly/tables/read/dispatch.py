"""Chooses the reader for a file, by its name or else by its content."""

import re

from biasly.errors import BiaslyError
from biasly.tables.compression import compression_of
from biasly.tables.formats import EXTENSIONS, Format, extension_of, format_of
from biasly.tables.read.delimited import DelimitedReader
from biasly.tables.read.json_rows import JsonReader
from biasly.tables.read.lines import open_text_file
from biasly.tables.read.reader import Reader, open_text
from biasly.tables.schema import EmptyFileError, ReadOptions
from biasly.tables.spool import InputFile
from biasly.tables.text_column import header_matches

_SIGNATURES = {b"PAR1": Format.PARQUET, b"PK\x03\x04": Format.XLSX}
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{"\]])')
_SNIFFED_CHARACTERS = 16_384


def open_reader(path: InputFile, options: ReadOptions) -> Reader:
    if path.stat().st_size == 0:
        raise EmptyFileError(path)
    named = options.format or format_of(path)
    found = named or _sniff_format(path, options)
    if options.sheet is not None and found is not Format.XLSX:
        raise BiaslyError(f"{path.name} is not a workbook, so it has no sheets. Drop --sheet.")
    if compression_of(path) and not found.is_text:
        raise BiaslyError(f"{path.name} is a .{found} file inside an archive. Unpack it first.")
    reader = _create_reader(path, found, options)
    reader.format = found
    if not named and found is Format.LINES:
        reader.note("It was read as one text a line. If it is a table, add: --format csv")
    return reader


def _sniff_format(path: InputFile, options: ReadOptions) -> Format:
    """The format of a pipe, or of a file with no extension, such as RC_2020-01.zst."""
    if extension := extension_of(path):
        remedy = "Unpack it" if extension in (".zip", ".bz2", ".xz", ".tar") else "Save it"
        raise BiaslyError(
            f"{path.name} is not in a format that Biasly reads.\n"
            f"{remedy} to a file ending in one of: {EXTENSIONS}\n"
            "If it is one of those under another name, say which with --format."
        )
    with path.open("rb") as raw:
        if found := _SIGNATURES.get(raw.read(4)):
            return found
    with open_text(path, options.encoding) as file:
        start = file.read(_SNIFFED_CHARACTERS)
    if _JSON_START.match(start):
        return Format.JSON_LINES if re.match(r"\s*\{.*\}\s*\n\s*\{", start) else Format.JSON
    first = start.strip().partition("\n")[0]
    names = [name.strip('" ') for name in re.split(r"[,;|\t]", first)]
    if (
        first.startswith("sep=")
        or options.text_column
        or any(header_matches(name, None) for name in names)
    ):
        return Format.TSV if "\t" in first else Format.CSV
    return Format.LINES


def _create_reader(path: InputFile, found: Format, options: ReadOptions) -> Reader:
    if found is Format.PARQUET:
        from biasly.tables.read.parquet import ParquetReader

        return ParquetReader(path, options)
    if found is Format.XLSX:
        from biasly.tables.read.xlsx import XlsxReader

        return XlsxReader(path, options)
    if found.is_nested:
        return JsonReader(path, options, may_be_wrapped=found is Format.JSON)
    return (open_text_file if found is Format.LINES else DelimitedReader)(path, options)
