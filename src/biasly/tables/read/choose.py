"""Which reader a file gets."""

import re

from biasly.errors import BiaslyError
from biasly.tables.compression import compression_of
from biasly.tables.formats import EXTENSIONS, Format, extension_of, format_of
from biasly.tables.model import ReadOptions
from biasly.tables.read.source import Source, empty_file, open_text
from biasly.tables.spool import InputFile
from biasly.tables.text_column import names_text

_SIGNATURES = {b"PAR1": Format.PARQUET, b"PK\x03\x04": Format.XLSX}
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{"\]])')
_CHARACTERS_SEEN = 16_384


def open_source(path: InputFile, options: ReadOptions) -> Source:
    if path.stat().st_size == 0:
        raise empty_file(path)
    named = options.format or format_of(path)
    found = named or _format_of_content(path, options)
    if options.sheet is not None and found is not Format.XLSX:
        raise BiaslyError(f"{path.name} is not a workbook, so it has no sheets. Drop --sheet.")
    if compression_of(path) and not found.is_text:
        raise BiaslyError(f"{path.name} is a .{found} file inside an archive. Unpack it first.")
    source = _reader(path, found, options)
    source.format = found
    if not named and found is Format.LINES:
        source.note("It was read as one text a line. If it is a table, add: --format csv")
    return source


def _format_of_content(path: InputFile, options: ReadOptions) -> Format:
    """For a pipe, or a name like RC_2020-01.zst."""
    if extension := extension_of(path):
        remedy = "Unpack it" if extension in (".zip", ".bz2", ".xz", ".tar") else "Save it"
        raise BiaslyError(
            f"{path.name} is not in a format that Biasly reads.\n"
            f"{remedy} to a file ending in one of: {EXTENSIONS}\n"
            "If it is one of those under another name, say which with --format."
        )
    with path.open("rb") as packed:
        if found := _SIGNATURES.get(packed.read(4)):
            return found
    with open_text(path, options.encoding) as file:
        start = file.read(_CHARACTERS_SEEN)
    if _JSON_START.match(start):
        return Format.JSON_LINES if re.match(r"\s*\{.*\}\s*\n\s*\{", start) else Format.JSON
    first = start.strip().partition("\n")[0]
    names = [name.strip('" ') for name in re.split(r"[,;|\t]", first)]
    if options.text_column or any(names_text(name, None) for name in names):
        return Format.TSV if "\t" in first else Format.CSV
    return Format.LINES


def _reader(path: InputFile, found: Format, options: ReadOptions) -> Source:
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
