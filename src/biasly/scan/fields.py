"""How a verdict is stored in a row: one object in JSON, one column per field elsewhere."""

import re
from dataclasses import replace
from itertools import dropwhile, takewhile

from biasly.detect.labels import LABELS
from biasly.detect.markup import Markup, marked_up
from biasly.detect.verdict import Verdict
from biasly.errors import BiaslyError
from biasly.scan.job import Job
from biasly.scan.scorer import Scorer
from biasly.tables import Column, ColumnType, Row, Table
from biasly.tables.cells import as_json, as_text
from biasly.tables.concat import ConcatTable
from biasly.tables.formulas import before_defusing
from biasly.tables.schema import Cell
from biasly.tables.text_column import column_key

OBJECT_KEY, FILE_KEY = "biasly", "biasly_file"
THRESHOLDS_KEY, ROWS_SCANNED_KEY = "biasly_thresholds", "biasly_rows_scanned"
FLAG_ON_KEY, MARKUP_KEY = "biasly_flag_on", "biasly_markup"
_MARKUPS: dict[str, Markup] = {"html": "html", "markdown": "markdown"}
_BEFORE_SCORES = {"biasly_flagged": ColumnType.BOOLEAN, "biasly_labels": ColumnType.TEXT}
_BUILT_IN_SCORES = {f"biasly_{label}": ColumnType.FLOAT for label in LABELS}
_AFTER_SCORES = {
    "biasly_severity": ColumnType.FLOAT,
    "biasly_confidence": ColumnType.FLOAT,
    "biasly_spans": ColumnType.TEXT,
    "biasly_notes": ColumnType.TEXT,
    "biasly_model": ColumnType.TEXT,
    "biasly_language": ColumnType.TEXT,
}
_SCORE = re.compile(r"[01]([.,]\d+)?")


class OutputFields:
    """Adds verdicts to rows, in place of any earlier ones, and drops unwanted columns."""

    def __init__(self, source: ConcatTable, job: Job, scorer: Scorer, *, nested: bool) -> None:
        self._nested, self._names_files = nested, source.is_multi_file
        scores = {f"biasly_{label}": ColumnType.FLOAT for label in scorer.folder.labels}
        flat = _BEFORE_SCORES | _BUILT_IN_SCORES | scores | _AFTER_SCORES
        kinds = {FILE_KEY: ColumnType.TEXT} if self._names_files else {}
        kinds |= {OBJECT_KEY: ColumnType.NESTED} if nested else flat
        changed = {
            THRESHOLDS_KEY: ",".join(f"{k}={v}" for k, v in scorer.changed_thresholds.items()),
            FLAG_ON_KEY: ",".join(scorer.changed_flag_on),
        }
        self._constants: dict[str, Cell] = {key: cell for key, cell in changed.items() if cell}
        kinds |= dict.fromkeys(self._constants, ColumnType.TEXT)
        had_markup = any(column.key == MARKUP_KEY for column in source.layout.columns)
        has_markup = had_markup or any(table.markup for table in source.tables)
        self._given_markup = _MARKUPS.get(scorer.settings.get("markup") or "")
        self._names_markup = bool(self._given_markup) or (has_markup and job.read.detects_markup)
        kinds |= {MARKUP_KEY: ColumnType.TEXT} if self._names_markup else {}
        # Rows that an earlier scan filtered are still a part of the rows that it counted.
        was_filtered = any(column.key == ROWS_SCANNED_KEY for column in source.layout.columns)
        if job.only_flagged and not was_filtered:
            kinds[ROWS_SCANNED_KEY] = ColumnType.INTEGER
            self._constants[ROWS_SCANNED_KEY] = source.layout.row_count

        stale = {*flat, *kinds, *changed, MARKUP_KEY}
        stale.update(*map(_earlier_score_keys, source.tables))
        self._replaced = {
            column.key
            for column in source.layout.columns
            if column.header in stale or (column.key == OBJECT_KEY and column.first_nested_at)
        }
        for key in self._replaced & {key for t in source.tables for key in t.text_field[:1]}:
            raise BiaslyError(
                f'"{key}" is a name that the scan uses for its verdicts.\n'
                "Choose another column with --text-column, or rename this one."
            )
        was_scanned = bool(self._replaced - {FILE_KEY})
        self.notes = ["The verdicts of an earlier scan were replaced."] if was_scanned else []

        own = [column for column in source.layout.columns if column.key not in self._replaced]
        added = [Column(key, key, kind, is_added=True) for key, kind in kinds.items()]
        keys = [column.key for column in (*own, *added)]
        kept = {column_key("The table", keys, name, "--keep") for name in job.keep}
        kept |= {ROWS_SCANNED_KEY} if kept else set()
        self._dropped = {column_key("The table", keys, name, "--drop") for name in job.drop}
        self._dropped |= {column.key for column in own if kept and column.key not in kept}
        columns = tuple(column for column in (*own, *added) if column.key not in self._dropped)
        self.layout = replace(source.layout, columns=columns, is_filtered=job.only_flagged)

    def add(self, row: Row, verdict: Verdict, file_name: str, markup: Markup | None) -> None:
        cells = {key: cell for key, cell in row.cells.items() if key not in self._replaced}
        cells |= {FILE_KEY: file_name} if self._names_files else {}
        cells |= {OBJECT_KEY: verdict.to_dict()} if self._nested else _flatten(verdict)
        cells |= self._constants
        cells |= {MARKUP_KEY: markup or self._given_markup} if self._names_markup else {}
        row.cells = {key: cell for key, cell in cells.items() if key not in self._dropped}


def text_of(table: Table, row: Row) -> str:
    """The row's text with its markup, and without a scan's apostrophe before a formula."""
    was_escaped = table.is_delimited and "biasly_flagged" in row.cells
    text = before_defusing(table.text_of(row)) if was_escaped else table.text_of(row)
    if MARKUP_KEY in row.cells and table.options.detects_markup:  # as that scan read it
        return marked_up(text, _MARKUPS.get(as_text(row.cells[MARKUP_KEY])))
    return marked_up(text, table.markup)


def restore_text(table: Table, row: Row) -> str:
    """`text_of`, put back in its cell so that the spans fit it in formats with no apostrophe."""
    text = text_of(table, row)
    if text != table.text_of(row) and len(table.text_field) == 1:
        row.cells[table.text_field[0]] = str(text)
    return text


def _flatten(verdict: Verdict) -> dict[str, Cell]:
    fields = verdict.to_dict()
    fields |= fields.pop("scores")
    fields |= {name: ",".join(fields[name]) for name in ("labels", "notes")}
    fields["spans"] = as_json(fields["spans"])
    return {f"biasly_{name}": value for name, value in fields.items()}


def _earlier_score_keys(table: Table) -> list[str]:
    """An earlier model's own labels, which only their place and their values tell from a user's."""
    keys = (column.key for column in table.layout.columns)
    from_scores = dropwhile(lambda key: key not in _BUILT_IN_SCORES, keys)
    candidates = list(takewhile(lambda key: key not in _AFTER_SCORES, from_scores))
    first = next(table.rows(), None) if candidates else None
    cells = first.cells if first and _AFTER_SCORES.keys() & first.cells else {}
    return [k for k in candidates if k[:7] == "biasly_" and _SCORE.fullmatch(as_text(cells.get(k)))]
