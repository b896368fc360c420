"""Draws a stratified sample of a scan for people to label, and reads their labels back."""

import hashlib
import heapq
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

from biasly.corpus.gold_labels import UnknownLabelError, parse_label
from biasly.detect.labels import FLAGGING_LABEL
from biasly.errors import BiaslyError
from biasly.measures.intervals import Estimate
from biasly.measures.prevalence import Stratum, allocate, estimate_count
from biasly.scan.scanned import ScannedRow, ScannedTable
from biasly.tables import Column, ColumnType, Layout, ReadOptions, Row, open_table, write_table
from biasly.tables.cells import as_text, utf16_length
from biasly.tables.text_column import normalise_name

ID_KEY, LABEL_KEY = "biasly_sample", FLAGGING_LABEL
# Stored samples are read against these strata. To change them, give new samples new kinds of id.
_SCORE_EDGES = (0.03, 0.1, 0.25, 0.5, 0.8)
_MAX_CELL_LENGTH = 32_000  # a little under a spreadsheet's limit

StratumKey = tuple[bool, int]  # whether a row has the hate label, and the edges its score reaches


class Prevalence(NamedTuple):
    """The shares of a scan's rows that people call hate. Each is None if it has no such rows."""

    overall: Estimate | None
    with_label: Estimate | None  # among those that the model calls hate
    without_label: Estimate | None


def write_sample(scanned: ScannedTable, output: Path, size: int, seed: int) -> int:
    """The rows are shuffled and show no scores, so any first part of them is a fair sample."""
    _require_texts(scanned)
    counts: Counter[StratumKey] = Counter()
    score_sums: defaultdict[StratumKey, float] = defaultdict(float)
    for row in scanned.rows():
        if key := _stratum_key(row):
            counts[key] += 1
            score_sums[key] += row.scores.get(FLAGGING_LABEL, 0.5)
    if not counts:
        raise BiaslyError("Every text of the scan is empty. Scan again, with --text-column.")
    keys, random = sorted(counts), Random(seed)
    sizes = allocate([counts[k] for k in keys], [score_sums[k] / counts[k] for k in keys], size)
    capacities = dict(zip(keys, sizes, strict=True))
    reservoirs: dict[StratumKey, list[tuple[float, str, str]]] = {key: [] for key in keys}
    for row in scanned.rows():
        if key := _stratum_key(row):
            keep = heapq.heappush if len(reservoirs[key]) < capacities[key] else heapq.heappushpop
            keep(reservoirs[key], (random.random(), _row_id(row), row.text))
    chosen = [(row_id, _truncate(text)) for rows in reservoirs.values() for _, row_id, text in rows]
    random.shuffle(chosen)
    widths = {ID_KEY: 18, LABEL_KEY: 6, "text": _MAX_CELL_LENGTH}
    columns = tuple(Column(key, key, ColumnType.TEXT, width) for key, width in widths.items())
    layout = Layout(columns, len(chosen), sum(len(text) for _, text in chosen), wraps=True)
    rows = (Row(0, {ID_KEY: row_id, LABEL_KEY: "", "text": text}) for row_id, text in chosen)
    write_table(output, layout, rows)
    return len(chosen)


class LabelledSample:
    """The labels of one or more samples, matched to the rows of the scan as those are added."""

    def __init__(self, paths: Sequence[Path], options: ReadOptions, scanned: ScannedTable) -> None:
        _require_texts(scanned)
        self._name, self._scanned = " and ".join(path.name for path in paths), scanned
        self._unmatched: dict[str, list[bool]] = {}  # each sampled row's labels, by its id
        for path in dict.fromkeys(path.resolve() for path in paths):
            for row_id, answer in _read_answers(path, options).items():
                self._unmatched.setdefault(row_id, []).extend([] if answer is None else [answer])
        self.labelled = sum(map(bool, self._unmatched.values()))
        self.unlabelled = len(self._unmatched) - self.labelled
        self.disagreements = sum(len(set(answers)) > 1 for answers in self._unmatched.values())
        self._positions = {row_id[1:].partition("-")[0] for row_id in self._unmatched}
        self._strata: defaultdict[StratumKey | None, Stratum] = defaultdict(Stratum)

    def add(self, row: ScannedRow) -> None:
        stratum = self._strata[_stratum_key(row)]
        stratum.rows += 1
        is_sampled = str(row.position) in self._positions  # this spares hashing every text
        if is_sampled and (answers := self._unmatched.pop(_row_id(row), None)):
            # Dropping a row that labellers disagree on would leave out just the hard cases.
            stratum.labelled += 1
            stratum.positive += fmean(answers)

    def prevalence(self) -> Prevalence:
        if self._unmatched:
            raise BiaslyError(
                f"{len(self._unmatched):,} rows of {self._name} are not in {self._scanned.name} as "
                "they were drawn.\nUse the scan that the sample came from, with its rows and "
                "their order unchanged."
            )
        if missed := sum(s.rows for key, s in self._strata.items() if key and not s.labelled):
            raise BiaslyError(
                f"There is no label yet in {self._name} for a range of scores that holds "
                f'{missed:,} rows.\nLabel more rows: write yes or no in the column "{LABEL_KEY}".'
            )
        return Prevalence(self._share(True, False), self._share(True), self._share(False))

    def _share(self, *is_hate: bool) -> Estimate | None:
        """An empty text counts as a row that neither the model nor people call hate."""
        strata = {key: s for key, s in self._strata.items() if bool(key and key[0]) in is_hate}
        rows = sum(stratum.rows for stratum in strata.values())
        sampled = [strata[key] for key in sorted(filter(None, strata))]
        return Estimate(*(count / rows for count in estimate_count(sampled))) if sampled else None


def _read_answers(path: Path, options: ReadOptions) -> dict[str, bool | None]:
    answers: dict[str, bool | None] = {}
    with open_table(path, replace(options, needs_text=False)) as table:
        keys = {normalise_name(column.key): column.key for column in table.layout.columns}
        id_key, label_key = keys.get(normalise_name(ID_KEY)), keys.get(LABEL_KEY)
        if id_key is None or label_key is None:
            raise BiaslyError(
                f'{path.name} lacks the column "{ID_KEY}" or "{LABEL_KEY}".\n'
                "Give the table that `biasly sample` wrote, with your labels in it."
            )
        for row in table.rows():
            row_id = as_text(row.cells.get(id_key)).strip().lower()
            if not row_id or row_id in answers:
                raise table.error_at(row, f'its "{ID_KEY}" is blank or repeated.\nRemove the row.')
            try:
                answers[row_id] = parse_label(row.cells.get(label_key), FLAGGING_LABEL)
            except UnknownLabelError:
                problem = f'"{LABEL_KEY}" is not yes or no.\nWrite one of those, or leave it blank.'
                raise table.error_at(row, problem) from None
    if set(answers.values()) == {True, None}:
        raise BiaslyError(
            f'{path.name} has "yes" and blanks under "{LABEL_KEY}", but never "no". A blank means '
            "not read yet.\nWrite no beside each row that you read and found harmless."
        )
    return answers


def _stratum_key(row: ScannedRow) -> StratumKey | None:
    """An empty text is in no stratum, since it needs no label."""
    if "empty" in row.notes:
        return None
    return row.is_hate, bisect_right(_SCORE_EDGES, row.scores.get(FLAGGING_LABEL, 0))


def _row_id(row: ScannedRow) -> str:
    """The row's position and text hash, in a form that no spreadsheet takes for a number."""
    digest = hashlib.sha256(row.text.encode("utf-8", "backslashreplace")).hexdigest()
    return f"r{row.position}-{digest[:6]}"


def _truncate(text: str) -> str:
    fits = utf16_length(text) <= _MAX_CELL_LENGTH
    return text if fits else text[: _MAX_CELL_LENGTH // 2] + " [cut short]"


def _require_texts(scanned: ScannedTable) -> None:
    if not scanned.table.text_field:
        raise BiaslyError(
            f"{scanned.name} has no column that is plainly the text.\n"
            "Name it with --text-column. If it was dropped, scan again and keep it."
        )
