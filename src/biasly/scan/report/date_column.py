"""Finds the columns that say when each row was posted, by their values and their names."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from biasly.scan.report.dates import parse_day
from biasly.scan.scanned import ScannedTable
from biasly.tables.cells import as_text
from biasly.tables.schema import Cell

_SAMPLE_ROWS = 200
# These are searched for in a name's words, so "Submitted At" and "submittedAt" match alike.
_POSTED = re.compile(r"creat|publish|posted|submit|\bsent\b")
_TEMPORAL = re.compile(rf"{_POSTED.pattern}|date|time|epoch|\b(?:at|on|ts|utc|gmt|day|when)\b")
_SECONDARY = re.compile(r"updat|edit|modif|delet|last|retriev|scrap|collect|user|author|account")
_UNRELATED = re.compile(r"^biasly|birth|\bdob\b|join|regist|\b(?:id|by)$")
# An id can pass for a Unix time, and a version for 1.2.10, so other values need a telling name.
_PLAINLY_A_DATE = re.compile(r"\d[-/]\d\d?[-/]\d|\d\.\d\d?\.\d{4}|[A-Za-z]{3}.* \d{4}\b")


def find_date_columns(scanned: ScannedTable) -> list[str]:
    """Column names or dotted fields, with the likeliest first."""
    samples = defaultdict(list)
    for row in islice(scanned.rows(), _SAMPLE_ROWS):
        for key, cell in row.cells.items():
            for name, value in _leaves(key, cell):
                samples[name].append(value)
    ranks = {}
    for name, values in samples.items():
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower().strip()
        if name == scanned.table.text_name or _UNRELATED.search(words):
            continue
        is_named, filled = bool(_TEMPORAL.search(words)), list(filter(None, values))
        dates = [text for text in filled if is_named or _PLAINLY_A_DATE.search(text[:60])]
        if 2 * sum(map(bool, map(parse_day, dates))) > len(filled) or (is_named and not filled):
            is_secondary = bool(_SECONDARY.search(words))
            ranks[name] = not filled, is_secondary, not _POSTED.search(words), not is_named
    return sorted(ranks, key=ranks.__getitem__)


def _leaves(name: str, cell: Cell, depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(cell, str) and cell.startswith("{"):
        with suppress(ValueError, RecursionError):  # a flat table holds a nested value as JSON
            cell = json.loads(cell)
    if isinstance(cell, dict) and depth < 4:
        for key, inner in cell.items():
            yield from _leaves(f"{name}.{key}", inner, depth + 1)
    else:
        yield name, as_text(cell).strip()
