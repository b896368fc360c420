"""Reads the verdicts back from a scan's output, in any of its formats."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from biasly.detect.labels import LABELS, Label
from biasly.errors import BiaslyError
from biasly.scan.fields import OBJECT_KEY, ROWS_SCANNED_KEY, THRESHOLDS_KEY, text_of
from biasly.tables import ReadOptions, Row, Table, open_table
from biasly.tables.cells import as_text
from biasly.tables.formulas import before_defusing
from biasly.tables.model import Cell
from biasly.tables.nested import dig
from biasly.tables.text_column import folded

_NEEDED = ("flagged", "labels", "model")
_FIELDS = (*_NEEDED, *LABELS, "severity", "spans", "notes")
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}


class ScannedSpan(NamedTuple):
    start: int
    end: int
    scores: dict[Label, float]


@dataclass(frozen=True, slots=True)
class ScannedRow:
    position: int  # among the table's rows, from 1
    cells: dict[str, Cell]
    text: str
    flagged: bool
    labels: list[str]
    scores: dict[Label, float]  # those that the model gives
    severity: float | None
    spans: list[ScannedSpan]
    notes: list[str]
    model: str
    changed_thresholds: str
    rows_scanned: int | None  # recorded by a scan with --only-flagged


class Scanned:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.keys = [self._unescape(column.key) for column in table.layout.columns]
        by_name = {folded(key): key for key in self.keys}
        self._flat_keys = {name: by_name.get(folded(f"biasly_{name}")) for name in _FIELDS}
        self._is_flat = all(self._flat_keys[name] is not None for name in _NEEDED)
        if not table.layout.row_count:
            raise BiaslyError(
                f"{table.path.name} has no rows. If it was scanned with --only-flagged, nothing "
                "was flagged.\nScan again without that flag, or scan a table that has rows."
            )
        if not (self._is_flat or OBJECT_KEY in self.keys):
            raise BiaslyError(
                f"{table.path.name} does not have a scan's columns, such as biasly_flagged, "
                "biasly_labels and biasly_model.\nScan it first: biasly scan FILE -o scanned.csv"
            )

    @cached_property
    def only_flagged(self) -> bool:
        """Whether unflagged rows seem to have been left out. Older scans do not record that."""
        return ROWS_SCANNED_KEY in self.keys or all(map(is_flagged, self.table.rows()))

    def rows(self) -> Iterator[ScannedRow]:
        for position, row in enumerate(self.table.rows(), start=1):
            try:
                yield self._read(position, row)
            except (ValueError, KeyError, TypeError, AttributeError):
                raise self.table.error_at(
                    row, "its verdict is missing or was altered.\nRemove the row, or scan again."
                ) from None

    def _read(self, position: int, row: Row) -> ScannedRow:
        if self._is_flat:
            fields = {name: row.cells.get(key or "") for name, key in self._flat_keys.items()}
        else:
            verdict = _parsed(row.cells[OBJECT_KEY])
            fields = {**verdict, **verdict["scores"]}
        scores = {label: _number(fields.get(label), 1) for label in LABELS}
        spans = _parsed(fields.get("spans")) or ()
        rows_scanned = re.sub(r"\.0$|\D", "", as_text(row.cells.get(ROWS_SCANNED_KEY)))
        # In an older scan, a row can lack a label that one of its spans has.
        labels = [label for part in (fields, *spans) for label in _names(part["labels"])]
        return ScannedRow(
            position,
            {self._unescape(key): self._unescape(cell) for key, cell in row.cells.items()},
            text_of(self.table, row),
            _TRUTHS[as_text(fields["flagged"]).strip().lower()],
            list(dict.fromkeys(labels)),
            {label: score for label, score in scores.items() if score is not None},
            _number(fields.get("severity"), 5),
            list(map(_span, spans)),
            _names(fields.get("notes")),
            as_text(fields["model"]).strip(),
            as_text(row.cells.get(THRESHOLDS_KEY)),
            int(rows_scanned) if rows_scanned else None,
        )

    def _unescape(self, cell: Cell) -> Cell:
        """Remove the apostrophe that a CSV scan puts before a cell that looks like a formula."""
        return before_defusing(cell) if self.table.is_delimited and isinstance(cell, str) else cell


def is_flagged(row: Row) -> bool:
    """Whether a row of any table holds a scan's verdict that flags it."""
    cell = row.cells.get("biasly_flagged") or dig(row.cells.get(OBJECT_KEY), ["flagged"])
    return _TRUTHS.get(as_text(cell).strip().lower(), False)


@contextmanager
def open_scanned(path: Path, options: ReadOptions) -> Iterator[Scanned]:
    with open_table(path, replace(options, needs_text=False)) as table:
        yield Scanned(table)


def _span(span: dict[str, Cell]) -> ScannedSpan:
    scores = {label: _number(score, 1) or 0 for label, score in span["scores"].items()}
    return ScannedSpan(int(as_text(span["start"])), int(as_text(span["end"])), scores)


def _parsed(cell: Cell) -> Any:
    return json.loads(cell) if cell and isinstance(cell, str) else cell


def _names(cell: Cell) -> list[str]:
    return cell if isinstance(cell, list) else as_text(cell).replace(",", " ").split()


def _number(cell: Cell, most: float) -> float | None:
    if not (text := as_text(cell).strip()):
        return None
    number = float(text.replace(",", "."))  # too small for a comma to mark thousands
    if not 0 <= number <= most:
        raise ValueError
    return number
