"""Reads CSV and TSV, detecting the separator."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from biasly.tables.read.header import (
    ROWS_SEARCHED,
    GridRow,
    find_header,
    named_header,
    set_header,
)
from biasly.tables.read.reader import Reader, open_text
from biasly.tables.read.records import Dialect, Record, read_records
from biasly.tables.schema import (
    MAX_ROW_CHARACTERS,
    BadRow,
    EmptyFileError,
    ReadOptions,
    Row,
    RowError,
)
from biasly.tables.spool import InputFile

_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\uffff"  # a non-character, for a single column whose texts hold bare commas
_SNIFFED_CHARACTERS = 16_384


class DelimitedReader(Reader):
    is_delimited = True
    pads_columns = True

    def __init__(self, path: InputFile, options: ReadOptions) -> None:
        super().__init__(path, options)
        csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_CHARACTERS))
        self._dialect = Dialect(self._detect_separator())
        head = self._head(self._dialect)
        if not head:
            raise EmptyFileError(path)
        header = find_header(head, options)
        if len(header.cells) == 1:
            self._dialect = Dialect(_NO_SEPARATOR)
        elif all(name.startswith(" ") for name in header.cells[1:]):
            self._dialect = replace(self._dialect, spaced=True)
            header = next(row for row in self._head(self._dialect) if row.number == header.number)
        set_header(self, header, head)
        self._header_line = header.number
        if self._dialect.separator == "\t" and self._quotes_are_plain_text():
            self._dialect = replace(self._dialect, quoted=False)
            self.note("Its cells are not quoted, so quotation marks were read as part of the text.")

    def rows(self) -> Iterator[Row | BadRow]:
        keys = list(self.headers)
        # Some programs leave off empty cells at the end. Before the text, a gap is a broken row.
        usual_min_cells = keys.index(self.text_key) + 1 if self.text_key in keys else 0
        min_cells, first_short, short_count = usual_min_cells, 0, 0
        for record in self._records(self._dialect, after=self._header_line):
            if isinstance(record, BadRow):
                yield record
                min_cells = len(keys)  # a short line now is likely the rest of its cell
                continue
            number, cells, lines = record
            if len(cells) != len(keys):
                if len(cells) < min_cells or "".join(cells[len(keys) :]).strip():
                    yield BadRow(number, self._ragged_row_message(len(cells)), "".join(lines))
                    continue
                if len(cells) < len(keys):
                    first_short = first_short or number
                    short_count += 1
                    cells += [""] * (len(keys) - len(cells))
            min_cells = usual_min_cells
            yield Row(number, dict(zip(keys, cells, strict=False)))
        if short_count:
            self.note(
                f"Rows with too few cells, filled out with empty ones: {short_count:,}. "
                f"Check line {first_short}, the first."
            )

    def _ragged_row_message(self, cell_count: int) -> str:
        first_row = "header" if self.options.has_header else "first row"
        return (
            f"the row has {cell_count} {'cell' if cell_count == 1 else 'cells'}, "
            f"but the {first_row} has {len(self.headers)}.\n"
            "Put quotes around any cell that holds a separator or a line break, "
            "and remove lines that are not rows."
        )

    def _detect_separator(self) -> str:
        """The separator under which the header names the text column, or else the sniffer's."""
        ranks = {}
        for separator in _SEPARATORS if self.options.has_header else "":
            if header := named_header(self._head(Dialect(separator)), self.options.text_column):
                width = len(header.cells)
                ranks[separator] = (width > 1, -header.number, width)
        if ranks:
            return max(ranks, key=lambda separator: ranks[separator])

        import clevercsv

        with open_text(self.path, self.options.encoding) as file:
            sample = file.read(_SNIFFED_CHARACTERS).replace("\0", "")  # which the sniffer refuses
        sniffed = clevercsv.Detector().detect(sample, delimiters=list(_SEPARATORS))
        return sniffed.delimiter if sniffed and sniffed.delimiter else ","

    def _head(self, dialect: Dialect) -> list[GridRow]:
        head: list[GridRow] = []
        next_line = 1
        with suppress(RowError):  # reported later, and only if the dialect is the right one
            records = self._valid_records(replace(dialect, strict=False))
            for number, cells, lines in islice(records, ROWS_SEARCHED):
                head.append(GridRow(number, cells, follows_gap=number > next_line))
                next_line = number + len(lines)
            return head
        return head or [GridRow(1, next(self._valid_records(dialect)).cells)]

    def _quotes_are_plain_text(self) -> bool:
        """Many programs write TSV with no quoting, where a text may begin with a bare quote."""
        width = len(self.headers)
        with suppress(RowError):
            quoted = self._valid_records(self._dialect, after=self._header_line)
            # Two stray quotes would merge the whole rows between them into one cell.
            if not any(
                len(lines) > 1 and all(line.count("\t") == width - 1 for line in lines)
                for _, _, lines in quoted
            ):
                return False
        unquoted = self._valid_records(
            replace(self._dialect, quoted=False), after=self._header_line
        )
        return all(len(cells) == width for _, cells, _ in unquoted)

    def _records(self, dialect: Dialect, *, after: int = 0) -> Iterator[Record | BadRow]:
        return read_records(self.path, self.options.encoding, dialect, after=after)

    def _valid_records(self, dialect: Dialect, *, after: int = 0) -> Iterator[Record]:
        for record in self._records(dialect, after=after):
            if isinstance(record, BadRow):
                raise RowError(self.path, self.place(record.number), record.problem)
            yield record
