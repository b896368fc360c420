"""Reads plain text, with one comment a line."""

from collections.abc import Iterator

from biasly.tables.read.delimited import DelimitedReader
from biasly.tables.read.reader import Reader, read_lines
from biasly.tables.schema import ReadOptions, Row
from biasly.tables.spool import InputFile
from biasly.tables.text_column import header_matches


class LinesReader(Reader):
    def __init__(self, path: InputFile, options: ReadOptions) -> None:
        super().__init__(path, options)
        self.headers = {"text": "text"}

    def rows(self) -> Iterator[Row]:
        for number, line in enumerate(read_lines(self.path, self.options.encoding), start=1):
            if line.strip():
                yield Row(number, {"text": line.rstrip("\r\n")})


def open_text_file(path: InputFile, options: ReadOptions) -> Reader:
    """Read a .txt file as lines, unless it is a table that a spreadsheet saved."""
    lines = LinesReader(path, options)
    first = next(lines.rows(), None)
    names = first.cells["text"].split("\t") if first else []
    has_header = len(names) > 1 and any(header_matches(name, options.text_column) for name in names)
    if (has_header and options.has_header) or options.text_column not in (None, "text"):
        return DelimitedReader(path, options)
    return lines
