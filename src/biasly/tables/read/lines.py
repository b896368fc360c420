"""Plain text: one comment a line."""

from collections.abc import Iterator

from biasly.tables.model import ReadOptions, Row
from biasly.tables.read.delimited import DelimitedSource
from biasly.tables.read.source import Source, read_lines
from biasly.tables.spool import InputFile
from biasly.tables.text_column import names_text


class LinesSource(Source):
    def __init__(self, path: InputFile, options: ReadOptions) -> None:
        super().__init__(path, options)
        self.headers = {"text": "text"}

    def rows(self) -> Iterator[Row]:
        for number, line in enumerate(read_lines(self.path, self.options.encoding), start=1):
            if line.strip():
                yield Row(number, {"text": line.rstrip("\r\n")})


def open_text_file(path: InputFile, options: ReadOptions) -> Source:
    """Lines, unless the .txt file is a table, as spreadsheets save them."""
    lines = LinesSource(path, options)
    first = next(lines.rows(), None)
    names = first.cells["text"].split("\t") if first else []
    has_header = len(names) > 1 and any(names_text(name, options.text_column) for name in names)
    if (has_header and options.has_header) or options.text_column not in (None, "text"):
        return DelimitedSource(path, options)
    return lines
