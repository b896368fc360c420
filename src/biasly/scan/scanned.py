"""Reads the verdicts back from a scan's output, in any of its formats."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from biasly.detect.labels import DEFAULT_FLAG_ON, FLAGGING_LABEL, LABELS, Label
from biasly.errors import BiaslyError
from biasly.scan.fields import (
    FLAG_ON_KEY,
    MARKUP_KEY,
    OBJECT_KEY,
    ROWS_SCANNED_KEY,
    THRESHOLDS_KEY,
    text_of,
)
from biasly.scan.grouping import Field, find_field
from biasly.tables import ReadOptions, Row, Table, open_table
from biasly.tables.cells import as_text
from biasly.tables.formulas import before_defusing
from biasly.tables.nested import get_nested
from biasly.tables.schema import Cell

THREAT_LABEL = "threat"
_VERDICT_COLUMN = re.compile(r"biasly[ _-]?(\w+)")
_OTHER_NUMBERS = ("flagged", "severity", "confidence", "rows_scanned")  # these are not labels
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


class ScannedSpan(NamedTuple):
    start: int
    end: int
    scores: dict[Label, float]
    groups: list[str]


@dataclass(frozen=True, slots=True)
class ScannedRow:
    position: int  # among the table's rows, from 1
    cells: dict[str, Cell]
    text: str
    flagged: bool
    labels: list[Label]
    scores: dict[Label, float]
    severity: float | None
    spans: list[ScannedSpan]
    notes: list[str]
    model: str
    changed_thresholds: str
    flag_on: tuple[Label, ...]
    rows_scanned: int | None  # recorded by a scan with --only-flagged
    language: str | None

    def value(self, field: Field) -> str:
        return field.value(self.cells, self.language)

    @property
    def is_hate(self) -> bool:
        """By the model. A row may be flagged without this, or have this and not be flagged."""
        return FLAGGING_LABEL in self.labels

    @property
    def is_threat(self) -> bool:
        return THREAT_LABEL in self.labels


class ScannedTable:
    def __init__(self, table: Table) -> None:
        self.table, self.name = table, table.path.name
        self.keys = [self._unescape(column.key) for column in table.layout.columns]
        matches = {key: _VERDICT_COLUMN.fullmatch(key.strip().lower()) for key in self.keys}
        self._field_keys = {match[1]: key for key, match in matches.items() if match}
        self._is_flat = {"flagged", "labels", "model"} <= self._field_keys.keys()
        if not table.layout.row_count:
            raise BiaslyError(
                f"{self.name} has no rows. If it was scanned with --only-flagged, nothing was "
                "flagged.\nScan again without that flag, or scan a table that has rows."
            )
        if not (self._is_flat or OBJECT_KEY in self.keys):
            raise BiaslyError(
                f"{self.name} does not have a scan's columns, such as biasly_flagged, "
                "biasly_labels and biasly_model.\nScan it first: biasly scan FILE -o scanned.csv"
            )

    @cached_property
    def only_flagged(self) -> bool:
        """Whether unflagged rows seem to have been left out. Older scans do not record that."""
        return ROWS_SCANNED_KEY in self.keys or all(row.flagged for row in self.rows())

    def field(self, name: str, flag: str) -> Field:
        return find_field(self.name, self.keys, name, flag)

    def rows(self) -> Iterator[ScannedRow]:
        for position, row in enumerate(self.table.rows(), start=1):
            try:
                yield self._parse(position, row)
            except (ValueError, KeyError, TypeError, AttributeError):
                raise self.table.error_at(
                    row, "its verdict is missing or was altered.\nRemove the row, or scan again."
                ) from None

    @cached_property
    def _label_keys(self) -> dict[Label, str]:
        """The score columns of a flat table. A model's own labels are known by their values."""
        first_row, keys = next(self.table.rows()), {}
        for name, key in self._field_keys.items():
            with suppress(ValueError):
                if name in LABELS or _number(first_row.cells.get(key), 1) is not None:
                    keys[name] = key
        return {name: key for name, key in keys.items() if name not in _OTHER_NUMBERS}

    def _parse(self, position: int, row: Row) -> ScannedRow:
        if self._is_flat:
            verdict = {name: row.cells.get(key) for name, key in self._field_keys.items()}
            verdict["scores"] = {label: verdict[label] for label in self._label_keys}
        else:
            verdict = _json(row.cells[OBJECT_KEY])
        spans = _json(verdict.get("spans")) or ()
        # In an older scan, a row can lack a label that one of its spans has.
        labels = [label for part in (verdict, *spans) for label in _names(part["labels"])]
        rows_scanned = re.sub(r"\.0$|\D", "", as_text(row.cells.get(ROWS_SCANNED_KEY)))
        text = text_of(self.table, row)
        if MARKUP_KEY not in row.cells:  # the scan may have read what the platform's markup skips
            text = str(text)
        bounds = [(int(as_text(span["start"])), int(as_text(span["end"]))) for span in spans]
        # A text's own apostrophe, as in '@bob, looks like the formula guard's. Its spans count it,
        # so without it they end past their sentences.
        shift = text != self.table.text_of(row) and any(
            not text[end - 1 : end].strip() for _, end in bounds
        )
        return ScannedRow(
            position,
            {self._unescape(key): self._unescape(cell) for key, cell in row.cells.items()},
            text,
            _BOOLEANS[as_text(verdict["flagged"]).strip().lower()],
            list(dict.fromkeys(labels)),
            _scores(verdict),
            _number(verdict.get("severity"), 5),
            [
                ScannedSpan(max(0, start - shift), end - shift, _scores(span), _groups(span))
                for (start, end), span in zip(bounds, spans, strict=True)
            ],
            _names(verdict.get("notes")),
            as_text(verdict["model"]).strip(),
            as_text(row.cells.get(THRESHOLDS_KEY)),
            tuple(_names(row.cells.get(FLAG_ON_KEY))) or DEFAULT_FLAG_ON,
            int(rows_scanned) if rows_scanned else None,
            as_text(verdict.get("language")).strip() or None,
        )

    def _unescape(self, cell: Cell) -> Cell:
        """Remove the apostrophe that a CSV scan puts before a cell that looks like a formula."""
        return before_defusing(cell) if self.table.is_delimited and isinstance(cell, str) else cell


@contextmanager
def open_scanned(path: Path, options: ReadOptions) -> Iterator[ScannedTable]:
    with open_table(path, replace(options, needs_text=False)) as table:
        yield ScannedTable(table)


def was_flagged(row: Row) -> bool:
    """Whether a row of any table has been flagged by a scan."""
    cell = row.cells.get("biasly_flagged") or get_nested(row.cells.get(OBJECT_KEY), ["flagged"])
    return bool(row.cells.get(ROWS_SCANNED_KEY) or _BOOLEANS.get(as_text(cell).strip().lower()))


def was_flagged_without(row: Row, label: Label) -> bool:
    """Whether a scan flagged a row of any table, but did not give it this label."""
    cell = row.cells.get("biasly_labels") or get_nested(row.cells.get(OBJECT_KEY), ["labels"])
    return was_flagged(row) and bool(cell) and label not in _names(cell)


def _json(cell: Cell) -> Any:
    return json.loads(cell) if cell and isinstance(cell, str) else cell


def _names(cell: Cell) -> list[str]:
    return cell if isinstance(cell, list) else as_text(cell).replace(",", " ").split()


def _groups(span: dict[str, Cell]) -> list[str]:
    return list(map(as_text, span.get("groups") or ()))


def _scores(verdict: dict[str, Cell]) -> dict[Label, float]:
    scores = {label: _number(cell, 1) for label, cell in verdict["scores"].items()}
    return {label: score for label, score in scores.items() if score is not None}


def _number(cell: Cell, maximum: float) -> float | None:
    if not (text := as_text(cell).strip()):
        return None
    number = float(text.replace(",", "."))  # it is too small for a comma to mark thousands
    if not 0 <= number <= maximum:
        raise ValueError
    return number
