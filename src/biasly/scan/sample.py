"""Draws a stratified sample of a scan for people to label."""

import heapq
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

from biasly.detect.labels import FLAGGING_LABEL
from biasly.detect.markup import markup_of
from biasly.errors import BiaslyError
from biasly.measures.prevalence import StratumKey, allocate, allocate_groups
from biasly.scan.fields import MARKUP_KEY
from biasly.scan.scanned import ScannedTable
from biasly.scan.strata import Design, stratum_key
from biasly.tables import Column, ColumnType, Layout, Row, write_table
from biasly.tables.cells import as_text, utf16_length

ID_KEY, LABEL_KEY = "biasly_sample", FLAGGING_LABEL
ROWS_PER_GROUP = 50  # of a sample's size, for each group that is sampled by itself
_MAX_CELL_LENGTH = 32_000  # a little under a spreadsheet's limit


def write_sample(scanned: ScannedTable, design: Design, output: Path, size: int, seed: int) -> int:
    """The rows are shuffled and show no scores, so any first part of them is a fair sample."""
    capacities, random = _stratum_sizes(scanned, design, size), Random(seed)
    reservoirs: dict[StratumKey, list[tuple[float, str, str]]] = {key: [] for key in capacities}
    for row in scanned.rows():
        if key := stratum_key(row, [design]):
            keep = heapq.heappush if len(reservoirs[key]) < capacities[key] else heapq.heappushpop
            keep(reservoirs[key], (random.random(), design.row_id(row), row.text))
    chosen = [_blank_row(row_id, text) for rows in reservoirs.values() for _, row_id, text in rows]
    random.shuffle(chosen)
    widths = {ID_KEY: 18, LABEL_KEY: 6, "text": _MAX_CELL_LENGTH}
    if any(MARKUP_KEY in row.cells for row in chosen):
        widths[MARKUP_KEY] = 15
    columns = tuple(Column(key, key, ColumnType.TEXT, width) for key, width in widths.items())
    characters = sum(len(as_text(row.cells["text"])) for row in chosen)
    write_table(output, Layout(columns, len(chosen), characters, wraps=True), chosen)
    return len(chosen)


def _blank_row(row_id: str, text: str) -> Row:
    """It names the text's markup, so that `evaluate` reads the text as the scan did."""
    row = Row(0, {ID_KEY: row_id, LABEL_KEY: "", "text": _truncate(text)})
    if markup := markup_of(text):
        row.cells[MARKUP_KEY] = markup
    return row


def _stratum_sizes(scanned: ScannedTable, design: Design, size: int) -> dict[StratumKey, int]:
    groups: defaultdict[tuple[int, ...], Counter[StratumKey]] = defaultdict(Counter)
    score_sums: defaultdict[StratumKey, float] = defaultdict(float)
    for row in scanned.rows():
        if key := stratum_key(row, [design]):
            groups[key.group][key] += 1
            score_sums[key] += row.scores.get(FLAGGING_LABEL, 0.5)
    if not groups:
        raise BiaslyError("Every text of the scan is empty. Scan again, with --text-column.")
    sizes: dict[StratumKey, int] = {}
    shares = allocate_groups([counts.total() for counts in groups.values()], size)
    for counts, share in zip(groups.values(), shares, strict=True):
        keys = sorted(counts)
        rates = [score_sums[key] / counts[key] for key in keys]
        sizes.update(zip(keys, allocate([counts[key] for key in keys], rates, share), strict=True))
    return sizes


def _truncate(text: str) -> str:
    fits = utf16_length(text) <= _MAX_CELL_LENGTH
    return text if fits else text[: _MAX_CELL_LENGTH // 2] + " [cut short]"
