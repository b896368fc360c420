"""How a verdict is stored in a row: one object in JSON, one column per field elsewhere."""

from collections.abc import Mapping
from dataclasses import replace

from biasly.detect.labels import LABELS
from biasly.detect.verdict import Verdict
from biasly.errors import BiaslyError
from biasly.scan.job import Job
from biasly.tables import Column, Kind, Layout, Row, Table
from biasly.tables.cells import as_json
from biasly.tables.formulas import before_defusing
from biasly.tables.model import Cell
from biasly.tables.text_column import column_key

OBJECT_KEY, FILE_KEY, THRESHOLDS_KEY = "biasly", "biasly_file", "biasly_thresholds"
ROWS_SCANNED_KEY = "biasly_rows_scanned"
FLAT_KINDS = {
    "biasly_flagged": Kind.BOOLEAN,
    "biasly_labels": Kind.TEXT,
    **{f"biasly_{label}": Kind.FLOAT for label in LABELS},
    "biasly_severity": Kind.FLOAT,
    "biasly_confidence": Kind.FLOAT,
    "biasly_spans": Kind.TEXT,
    "biasly_notes": Kind.TEXT,
    "biasly_model": Kind.TEXT,
}


class OutputFields:
    """Gives rows their verdicts, in place of any earlier ones, and only the wanted columns."""

    def __init__(
        self,
        source: Layout,
        job: Job,
        *,
        nested: bool,
        names_files: bool,
        changed_thresholds: Mapping[str, float],
    ) -> None:
        self._nested, self._names_files = nested, names_files
        self._thresholds = ",".join(f"{name}={value}" for name, value in changed_thresholds.items())
        self._rows_scanned = source.row_count if job.only_flagged else None
        self.replaced_keys = [
            column.key
            for column in source.columns
            if column.header in (*FLAT_KINDS, THRESHOLDS_KEY, ROWS_SCANNED_KEY)
            or (column.key == OBJECT_KEY and (nested or column.first_nested_at))
            or (column.key == FILE_KEY and names_files)
        ]
        kinds = {FILE_KEY: Kind.TEXT} if names_files else {}
        kinds |= {OBJECT_KEY: Kind.NESTED} if nested else FLAT_KINDS
        kinds |= {THRESHOLDS_KEY: Kind.TEXT} if self._thresholds else {}
        kinds |= {ROWS_SCANNED_KEY: Kind.INTEGER} if job.only_flagged else {}
        own = [column for column in source.columns if column.key not in self.replaced_keys]
        added = [Column(key, key, kind, is_added=True) for key, kind in kinds.items()]
        keys = [column.key for column in (*own, *added)]
        kept = {column_key("The table", keys, name, "--keep") for name in job.keep}
        self._dropped = {column_key("The table", keys, name, "--drop") for name in job.drop}
        self._dropped |= {column.key for column in own if kept and column.key not in kept}
        columns = tuple(column for column in (*own, *added) if column.key not in self._dropped)
        self.layout = replace(source, columns=columns, is_filtered=job.only_flagged)

    def check_text_column(self, table: Table) -> None:
        if table.text_field and table.text_field[0] in self.replaced_keys:
            raise BiaslyError(
                f'"{table.text_field[0]}" is a name that the scan uses for its verdicts.\n'
                "Choose another column with --text-column, or rename this one."
            )

    def add(self, row: Row, verdict: Verdict, file_name: str) -> None:
        cells = row.cells
        for key in self.replaced_keys:
            cells.pop(key, None)
        if self._names_files:
            cells[FILE_KEY] = file_name
        cells.update({OBJECT_KEY: verdict.to_dict()} if self._nested else _flat(verdict))
        if self._thresholds:
            cells[THRESHOLDS_KEY] = self._thresholds
        if self._rows_scanned:
            cells[ROWS_SCANNED_KEY] = self._rows_scanned
        for key in self._dropped:
            cells.pop(key, None)


def text_of(table: Table, row: Row) -> str:
    """The apostrophe that an earlier scan put before a formula is no part of the text."""
    was_defused = table.is_delimited and "biasly_flagged" in row.cells
    return before_defusing(table.text_of(row)) if was_defused else table.text_of(row)


def restore_text(table: Table, row: Row) -> str:
    """`text_of`, put back in its cell so that the spans fit it in formats with no apostrophe."""
    text = text_of(table, row)
    if text != table.text_of(row) and len(table.text_field) == 1:
        row.cells[table.text_field[0]] = text
    return text


def _flat(verdict: Verdict) -> dict[str, Cell]:
    return {
        "biasly_flagged": verdict.flagged,
        "biasly_labels": ",".join(verdict.labels),
        **{f"biasly_{label}": score for label, score in verdict.scores.items()},
        "biasly_severity": verdict.severity,
        "biasly_confidence": verdict.confidence,
        "biasly_spans": as_json([span.to_dict() for span in verdict.spans]),
        "biasly_notes": ",".join(verdict.notes),
        "biasly_model": verdict.model,
    }
