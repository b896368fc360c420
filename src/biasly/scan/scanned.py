"""Reads the verdicts back from a scan's output, in any of its formats."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from biasly.detect.labels import LABELS, Label
from biasly.errors import BiaslyError
from biasly.scan.fields import OBJECT_KEY, THRESHOLDS_KEY, text_of
from biasly.tables import ReadOptions, Row, Table, open_table
from biasly.tables.cells import as_text
from biasly.tables.model import Cell
from biasly.tables.text_column import folded

_NEEDED = ("flagged", "labels", "model")
_FIELDS = (*_NEEDED, *LABELS, "severity", "spans", "notes")
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True, slots=True)
class ScannedRow:
    position: int  # among the table's rows, from 1
    row: Row
    text: str
    flagged: bool
    labels: list[str]
    scores: dict[Label, float]  # those that the model gives
    severity: float | None
    spans: list[tuple[int, int]]
    notes: list[str]
    model: str
    changed_thresholds: str


class Scanned:
    def __init__(self, table: Table) -> None:
        self.table = table
        self.keys = [column.key for column in table.layout.columns]
        by_name = {folded(key): key for key in self.keys}
        self._flat_keys = {name: by_name.get(folded(f"biasly_{name}")) for name in _FIELDS}
        self._is_flat = all(self._flat_keys[name] is not None for name in _NEEDED)
        if not table.layout.row_count:
            raise BiaslyError(f"{table.path.name} has no rows. Scan a table that has some.")
        if not (self._is_flat or OBJECT_KEY in self.keys):
            raise BiaslyError(
                f"{table.path.name} does not have a scan's columns, such as biasly_flagged, "
                "biasly_labels and biasly_model.\nScan it first: biasly scan FILE -o scanned.csv"
            )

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
        return ScannedRow(
            position,
            row,
            text_of(self.table, row),
            _TRUTHS[as_text(fields["flagged"]).strip().lower()],
            _names(fields["labels"]),
            {label: score for label, score in scores.items() if score is not None},
            _number(fields.get("severity"), 5),
            [
                (int(as_text(span["start"])), int(as_text(span["end"])))
                for span in _parsed(fields.get("spans")) or ()
            ],
            _names(fields.get("notes")),
            as_text(fields["model"]).strip(),
            as_text(row.cells.get(THRESHOLDS_KEY)),
        )


@contextmanager
def open_scanned(path: Path, options: ReadOptions) -> Iterator[Scanned]:
    with open_table(path, replace(options, needs_text=False)) as table:
        yield Scanned(table)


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
