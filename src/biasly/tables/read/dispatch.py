"""Chooses the reader for a file, by its name or else by its content."""

import re
from contextlib import ExitStack
from dataclasses import replace

from biasly.errors import BiaslyError
from biasly.tables.archive import Member
from biasly.tables.bundle import Bundle
from biasly.tables.compression import compression_of
from biasly.tables.exports.catalogue import BUNDLED_EXPORTS, JSON_EXPORTS, xml_export
from biasly.tables.exports.whatsapp import WhatsApp, is_chat, resembles_chat
from biasly.tables.exports.x_archive import ASSIGNMENT, ScriptReader, XPosts
from biasly.tables.formats import EXTENSIONS, Format, extension_of, format_of
from biasly.tables.nested import EVERY
from biasly.tables.read.delimited import DelimitedReader
from biasly.tables.read.json_rows import JsonReader
from biasly.tables.read.lines import open_text_file
from biasly.tables.read.lists import read_found_lists, read_named_list
from biasly.tables.read.reader import Reader, read_start, refuse_bomb
from biasly.tables.schema import Cell, EmptyFileError, ReadOptions, Row
from biasly.tables.spool import InputFile
from biasly.tables.text_column import header_matches

_SIGNATURES = {b"PAR1": Format.PARQUET, b"PK\x03\x04": Format.XLSX}
_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[{"\]])')
_PLAIN_STARTS = {
    Format.JAVASCRIPT: ASSIGNMENT,
    Format.XML: re.compile(r"\s*<(?:\?xml|disqus|rss)\b"),
    Format.WEBVTT: re.compile(r"\s*WEBVTT\b"),
    Format.SUBRIP: re.compile(r"\s*\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->"),
}
_VERDICT_KEYS = {"biasly", "biasly_flagged"}


def open_reader(path: InputFile, options: ReadOptions) -> Reader:
    if isinstance(path, Bundle):
        return BUNDLED_EXPORTS[path.platform](path, options)
    if path.stat().st_size == 0:
        raise EmptyFileError(path)
    named = options.format or format_of(path)
    found = named or _sniff_format(path, options)
    if found is Format.LINES and not options.format and options.text_column in (None, "text"):
        found = _sniff_export(path, read_start(path, options.encoding, strict=True)) or found
    if named is Format.JSON and ASSIGNMENT.match(read_start(path, options.encoding)):
        found = Format.JAVASCRIPT  # people rename these files
    if options.sheet is not None and found is not Format.XLSX:
        raise BiaslyError(f"{path.name} is not a workbook, so it has no sheets. Drop --sheet.")
    if (compression_of(path) or isinstance(path, Member)) and not found.is_text:
        raise BiaslyError(f"{path.name} is a .{found} file inside an archive. Unpack it first.")
    if compression_of(path):
        refuse_bomb(path)
    if found.is_nested:
        return _open_json(JsonReader(path, options, found))
    if found.is_writable:
        reader = _open_flat(path, found, options)
    else:
        reader = _open_export(path, found, options)
    reader.format = found
    is_unsure = found is Format.LINES and not options.format and not reader.is_delimited
    if is_unsure and resembles_chat(path.name, read_start(path, options.encoding)):
        reader.note(
            "It may be a chat, but its lines do not begin as WhatsApp's do. It was read as one "
            "text a line, with any date and sender in the text."
        )
    elif found is Format.LINES and not named:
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
    start = read_start(path, options.encoding, strict=True)
    if _JSON_START.match(start):
        return Format.JSON_LINES if re.match(r"\s*\{.*\}\s*\n\s*\{", start) else Format.JSON
    if found := _sniff_export(path, start):
        return found
    first = start.strip().partition("\n")[0]
    names = [name.strip('" ') for name in re.split(r"[,;|\t]", first)]
    if (
        first.startswith("sep=")
        or options.text_column
        or any(header_matches(name, None) for name in names)
    ):
        return Format.TSV if "\t" in first else Format.CSV
    return Format.LINES


def _sniff_export(path: InputFile, start: str) -> Format | None:
    plain = (found for found, pattern in _PLAIN_STARTS.items() if pattern.match(start))
    return next(plain, None) or (Format.WHATSAPP if is_chat(path.name, start) else None)


def _open_export(path: InputFile, found: Format, options: ReadOptions) -> Reader:
    if found is Format.JAVASCRIPT:
        script = ScriptReader(path, options)
        return XPosts(script) if options.text_column in (None, "text") else _open_json(script)
    if found is Format.WHATSAPP:
        return WhatsApp(path, options)
    if found is not Format.XML:
        from biasly.tables.exports.captions import Captions

        return Captions(path, options)
    if export := xml_export(read_start(path, options.encoding, strict=True)):
        return export(path, options)
    raise BiaslyError(
        f"{path.name} is not an export from Disqus or WordPress, the XML that Biasly reads.\n"
        "Save its comments as CSV or JSON."
    )


def _open_json(reader: JsonReader) -> Reader:
    wanted = reader.options.text_column
    with reader.first_document() as first:
        if _is_path(wanted):
            return _open_path(reader, first)
        if _VERDICT_KEYS.isdisjoint(first):  # a scan's rows stay as they are
            for export in JSON_EXPORTS if wanted in (None, "text") else ():
                if export.recognises(first):
                    return export(reader)
            is_searched = not wanted and (reader.options.needs_text or reader.is_one_object)
            if is_searched and (lists := read_found_lists(reader)):
                return lists
            reader.unwrap(first)
    return reader


def _open_flat(path: InputFile, found: Format, options: ReadOptions) -> Reader:
    """A table whose cells may still hold lists: Parquet's own, or JSON in a cell."""
    is_path = _is_path(options.text_column)
    with ExitStack() as on_error:
        reader = _create_flat(
            path, found, replace(options, text_column=None) if is_path else options
        )
        on_error.callback(reader.close)
        reader.format, reader.options = found, options
        if is_path:
            reader = _open_path(reader, reader.headers)
        elif found is Format.PARQUET and not options.text_column and options.needs_text:
            reader = (_has_only_lists(reader) and read_found_lists(reader)) or reader
        on_error.pop_all()
    return reader


def _create_flat(path: InputFile, found: Format, options: ReadOptions) -> Reader:
    if found is Format.PARQUET:
        from biasly.tables.read.parquet import ParquetReader

        return ParquetReader(path, options)
    if found is Format.XLSX:
        from biasly.tables.read.xlsx import XlsxReader

        return XlsxReader(path, options)
    return (open_text_file if found is Format.LINES else DelimitedReader)(path, options)


def _has_only_lists(reader: Reader) -> bool:
    """Whether the first row has a list, and no text column beside it."""
    first = next(reader.rows(), None)
    cells = first.cells if isinstance(first, Row) else {}
    lists = {key for key, cell in cells.items() if isinstance(cell, list)}
    return bool(lists) and not any(header_matches(key, None) for key in cells.keys() - lists)


def _is_path(wanted: str | None) -> bool:
    return EVERY in (wanted or "").split(".")


def _open_path(reader: Reader, columns: dict[str, Cell]) -> Reader:
    wanted = reader.options.text_column or ""
    if _VERDICT_KEYS.isdisjoint(columns) or wanted.partition(".")[0] in columns:
        return read_named_list(reader, wanted)
    # It is the output of a scan with this path, whose items are rows by now.
    name = wanted.rpartition(".")[2]
    reader.options = replace(reader.options, text_column=name if name in columns else None)
    return reader
