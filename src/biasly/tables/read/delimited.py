"""CSV and TSV, with whichever separator they were saved."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from biasly.tables.model import MAX_ROW_CHARACTERS, ReadOptions, Row, RowError, row_too_long
from biasly.tables.read.header import (
    ROWS_SEARCHED,
    GridRow,
    adopt_header,
    find_header,
    named_header,
)
from biasly.tables.read.source import Source, empty_file, open_text, read_lines

_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\uffff"  # a non-character, for a single column whose texts hold bare commas
# Stands in for a carriage return inside a line, where `csv` would end the row. No decoded text
# holds a lone surrogate.
_INNER_RETURN = "\ud800"
_SNIFFED_CHARACTERS = 16_384
_EXCEL_SEPARATOR_LINE = re.compile(r'"?sep=.\W*', re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class _Dialect:
    separator: str
    quoted: bool = True
    spaced: bool = False  # a space follows each separator
    strict: bool = True


_Record = tuple[int, list[str], list[str]]  # its first line's number, its cells, its lines


class DelimitedSource(Source):
    is_delimited = True
    pads_columns = True

    def __init__(self, path: Path, options: ReadOptions) -> None:
        super().__init__(path, options)
        csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_CHARACTERS))
        self._dialect = _Dialect(self._find_separator())
        top = self._top(self._dialect)
        if not top:
            raise empty_file(path)
        header = find_header(top, options)
        if len(header.cells) == 1:
            self._dialect = _Dialect(_NO_SEPARATOR)
        elif all(name.startswith(" ") for name in header.cells[1:]):
            self._dialect = replace(self._dialect, spaced=True)
            header = next(row for row in self._top(self._dialect) if row.number == header.number)
        adopt_header(self, header, top)
        self._header_line = header.number
        if self._dialect.separator == "\t" and self._quotes_are_plain_text():
            self._dialect = replace(self._dialect, quoted=False)
            self.note("Its cells are not quoted, so quotation marks were read as part of the text.")

    def rows(self) -> Iterator[Row]:
        keys = list(self.headers)
        # Some programs leave off empty cells at the end. Before the text, a gap is a broken row.
        fewest_cells = keys.index(self.text_key) + 1 if self.text_key in keys else 0
        first_short = short_count = 0
        for number, cells, _ in self._records(self._dialect, after=self._header_line):
            if len(cells) != len(keys):
                if len(cells) < fewest_cells or "".join(cells[len(keys) :]).strip():
                    raise self._ragged(number, len(cells))
                if len(cells) < len(keys):
                    first_short = first_short or number
                    short_count += 1
                    cells += [""] * (len(keys) - len(cells))
            yield Row(number, dict(zip(keys, cells, strict=False)))
        if short_count:
            self.note(
                f"Rows with too few cells, filled out with empty ones: {short_count:,}. "
                f"Check line {first_short}, the first."
            )

    def _ragged(self, number: int, cell_count: int) -> RowError:
        first_row = "header" if self.options.has_header else "first row"
        return RowError(
            self.path,
            self.place(number),
            f"the row has {cell_count} {'cell' if cell_count == 1 else 'cells'}, "
            f"but the {first_row} has {len(self.headers)}.\n"
            "Put quotes around any cell that holds a separator or a line break, "
            "and remove lines that are not rows.",
        )

    def _find_separator(self) -> str:
        """The separator that brings the text column's name to light, else the sniffer's."""
        ranks = {}
        for separator in _SEPARATORS if self.options.has_header else "":
            if header := named_header(self._top(_Dialect(separator)), self.options.text_column):
                width = len(header.cells)
                ranks[separator] = (width > 1, -header.number, width)
        if ranks:
            return max(ranks, key=lambda separator: ranks[separator])

        import clevercsv

        with open_text(self.path, self.options.encoding) as file:
            sample = file.read(_SNIFFED_CHARACTERS).replace("\0", "")  # which the sniffer refuses
        sniffed = clevercsv.Detector().detect(sample, delimiters=list(_SEPARATORS))
        return sniffed.delimiter if sniffed and sniffed.delimiter else ","

    def _top(self, dialect: _Dialect) -> list[GridRow]:
        top: list[GridRow] = []
        next_line = 1
        with suppress(RowError):  # reported later, and only if the dialect is the right one
            records = self._records(replace(dialect, strict=False))
            for number, cells, lines in islice(records, ROWS_SEARCHED):
                top.append(GridRow(number, cells, follows_gap=number > next_line))
                next_line = number + len(lines)
            return top
        return top or [GridRow(1, next(self._records(dialect))[1])]

    def _quotes_are_plain_text(self) -> bool:
        """Many programs write TSV with no quoting, where a text may begin with a bare quote."""
        width = len(self.headers)
        with suppress(RowError):
            quoted = self._records(self._dialect, after=self._header_line)
            # Two stray quotes would weld the whole rows between them into one cell.
            if not any(
                len(lines) > 1 and all(line.count("\t") == width - 1 for line in lines)
                for _, _, lines in quoted
            ):
                return False
        unquoted = self._records(replace(self._dialect, quoted=False), after=self._header_line)
        return all(len(cells) == width for _, cells, _ in unquoted)

    def _records(self, dialect: _Dialect, *, after: int = 0) -> Iterator[_Record]:
        """The records that are not blank and start below line `after`."""
        number, length = 1, 0
        lines: list[str] = []

        def remembered_lines() -> Iterator[str]:
            nonlocal number, length
            for line in read_lines(self.path, self.options.encoding):
                if number < after or (number == 1 and _EXCEL_SEPARATOR_LINE.fullmatch(line)):
                    number += 1  # a title need not be well-formed
                    continue
                length += len(line)
                if length > MAX_ROW_CHARACTERS:
                    raise row_too_long(self.path, self.place(number))
                lines.append(line)
                content = line.rstrip("\r\n")
                yield content.replace("\r", _INNER_RETURN) + line[len(content) :]

        reader = csv.reader(
            remembered_lines(),
            delimiter=dialect.separator,
            quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
            skipinitialspace=dialect.spaced,
            strict=dialect.strict,
        )
        try:
            for cells in reader:
                if number > after and lines[0].replace(dialect.separator, "").strip():
                    yield number, [cell.replace(_INNER_RETURN, "\r") for cell in cells], lines
                number, length, lines = number + len(lines), 0, []
        except csv.Error:
            raise RowError(
                self.path,
                self.place(number),
                "a quoted cell is never closed, or has more text after its closing quote.\n"
                'Quote the whole cell, and write each quote inside it twice: "a ""big"" deal"',
            ) from None
