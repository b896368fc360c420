"""A sample of a scan for people to label, stratified by score, and what their labels say."""

import hashlib
import heapq
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean

from biasly.corpus.truth import UnknownLabelError, read_truth
from biasly.errors import BiaslyError
from biasly.measures.prevalence import Stratum, allocate
from biasly.scan.scanned import Scanned, ScannedRow
from biasly.tables import Column, Kind, Layout, ReadOptions, Row, open_table, write_table
from biasly.tables.cells import as_text, utf16_length
from biasly.tables.text_column import folded

ID_KEY, TRUTH_KEY = "biasly_sample", "hate"
# Labelled samples are read against these bands. To change them, mark the ids of new samples.
_SCORE_EDGES = (0.03, 0.1, 0.25, 0.5, 0.8)
_LONGEST_CELL = 32_000  # for a spreadsheet
_CUT = " [cut short]"

Band = tuple[bool, int]  # flagged, and how many edges the hate score reaches


def band_of(row: ScannedRow) -> Band | None:
    """None for an empty text, which needs no label."""
    if "empty" in row.notes:
        return None
    return row.flagged, bisect_right(_SCORE_EDGES, row.scores.get("hate", 0))


def write_sample(scanned: Scanned, output: Path, size: int, seed: int) -> int:
    """Shuffled and without scores, so that any first part is a fair sample, labelled blind."""
    _require_texts(scanned)
    counts: Counter[Band] = Counter()
    score_sums: defaultdict[Band, float] = defaultdict(float)
    for row in scanned.rows():
        if band := band_of(row):
            counts[band] += 1
            score_sums[band] += row.scores.get("hate", 0.5)
    if not counts:
        raise BiaslyError("Every text of the scan is empty. Scan again, with --text-column.")
    bands, random = sorted(counts), Random(seed)
    sizes = allocate([counts[b] for b in bands], [score_sums[b] / counts[b] for b in bands], size)
    wanted = dict(zip(bands, sizes, strict=True))
    drawn: dict[Band, list[tuple[float, str, str]]] = {band: [] for band in bands}
    for row in scanned.rows():
        if band := band_of(row):
            keep = heapq.heappush if len(drawn[band]) < wanted[band] else heapq.heappushpop
            keep(drawn[band], (random.random(), _id_of(row), row.text))
    chosen = [(name, _fitted(text)) for entries in drawn.values() for _, name, text in entries]
    random.shuffle(chosen)
    columns = tuple(
        Column(key, key, Kind.TEXT, longest)
        for key, longest in ((ID_KEY, 18), (TRUTH_KEY, 6), ("text", _LONGEST_CELL))
    )
    layout = Layout(columns, len(chosen), sum(len(text) for _, text in chosen), wraps=True)
    rows = (Row(0, {ID_KEY: name, TRUTH_KEY: "", "text": text}) for name, text in chosen)
    write_table(output, layout, rows)
    return len(chosen)


class LabelledSample:
    """The labels of one or more samples, matched to the rows of the scan as those are added."""

    def __init__(self, paths: Sequence[Path], options: ReadOptions, scanned: Scanned) -> None:
        _require_texts(scanned)
        self._name = " and ".join(path.name for path in paths)
        self._scan_name = scanned.table.path.name
        self._unmatched: dict[str, list[bool]] = {}  # each sampled row's labels, by its id
        for path in dict.fromkeys(path.resolve() for path in paths):
            for row_id, answer in _read_answers(path, options).items():
                self._unmatched.setdefault(row_id, []).extend([] if answer is None else [answer])
        self.unlabelled = sum(not answers for answers in self._unmatched.values())
        self.disagreements = sum(len(set(answers)) > 1 for answers in self._unmatched.values())
        self._positions = {row_id[1:].partition("-")[0] for row_id in self._unmatched}
        self._strata: defaultdict[Band | None, Stratum] = defaultdict(Stratum)

    def add(self, row: ScannedRow) -> None:
        stratum = self._strata[band_of(row)]
        stratum.rows += 1
        if str(row.position) in self._positions and (
            answers := self._unmatched.pop(_id_of(row), None)
        ):
            # Dropping a row that labellers disagree on would leave out just the hard cases.
            stratum.labelled += 1
            stratum.positive += fmean(answers)

    def strata(self) -> Mapping[Band, Stratum]:
        if self._unmatched:
            raise BiaslyError(
                f"{len(self._unmatched):,} rows of {self._name} are not in {self._scan_name} as "
                "they were drawn.\nUse the scan that the sample came from, with its rows and "
                "their order unchanged."
            )
        strata = {band: stratum for band, stratum in self._strata.items() if band}
        if missed := sum(stratum.rows for stratum in strata.values() if not stratum.labelled):
            raise BiaslyError(
                f"There is no label yet in {self._name} for a range of scores that holds "
                f'{missed:,} rows.\nLabel more rows: write yes or no in the column "{TRUTH_KEY}".'
            )
        return strata


def _read_answers(path: Path, options: ReadOptions) -> dict[str, bool | None]:
    answers: dict[str, bool | None] = {}
    with open_table(path, replace(options, needs_text=False)) as table:
        keys = {folded(column.key): column.key for column in table.layout.columns}
        id_key, truth_key = keys.get(folded(ID_KEY)), keys.get(TRUTH_KEY)
        if id_key is None or truth_key is None:
            raise BiaslyError(
                f'{path.name} lacks the column "{ID_KEY}" or "{TRUTH_KEY}".\n'
                "Give the table that `biasly sample` wrote, with your labels in it."
            )
        for row in table.rows():
            name = as_text(row.cells.get(id_key)).strip().lower()
            if not name or name in answers:
                problem = f'its "{ID_KEY}" is blank or repeated.\nRemove the row.'
                raise table.error_at(row, problem)
            try:
                answers[name] = read_truth(row.cells.get(truth_key), "hate")
            except UnknownLabelError:
                problem = f'"{TRUTH_KEY}" is not yes or no.\nWrite one of those, or leave it blank.'
                raise table.error_at(row, problem) from None
    if set(answers.values()) == {True, None}:
        raise BiaslyError(
            f'{path.name} has "yes" and blanks under "{TRUTH_KEY}", but never "no". A blank means '
            "not read yet.\nWrite no beside each row that you read and found harmless."
        )
    return answers


def _id_of(row: ScannedRow) -> str:
    """Its place and a mark of its text, which no spreadsheet takes for a number or a date."""
    mark = hashlib.sha256(row.text.encode("utf-8", "backslashreplace")).hexdigest()[:6]
    return f"r{row.position}-{mark}"


def _fitted(text: str) -> str:
    return text if utf16_length(text) <= _LONGEST_CELL else text[: _LONGEST_CELL // 2] + _CUT


def _require_texts(scanned: Scanned) -> None:
    if not scanned.table.text_field:
        raise BiaslyError(
            f"{scanned.table.path.name} has no column that is plainly the text.\n"
            "Name it with --text-column. If it was dropped, scan again and keep it."
        )
