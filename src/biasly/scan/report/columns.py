"""Finds the columns that say when, where and by whom each row was posted."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from biasly.scan.report.dates import parse_hour
from biasly.scan.scanned import ScannedTable
from biasly.tables.cells import as_text
from biasly.tables.schema import Cell

_SAMPLE_ROWS = 200
# These are searched for in a name's words, so "Submitted At" and "submittedAt" match alike.
_POSTED = re.compile(r"creat|publish|posted|submit|\bsent\b")
_TEMPORAL = re.compile(rf"{_POSTED.pattern}|date|time|epoch|\b(?:at|on|ts|utc|gmt|day|when)\b")
_SECONDARY = re.compile(
    r"updat|edit|modif|delet|last|retriev|scrap|collect|user|author|account|thread"
)
_UNRELATED = re.compile(r"^biasly|birth|\bdob\b|join|regist|\b(?:id|by)$")
# An id can pass for a Unix time, and a version for 1.2.10, so other values need a telling name.
_PLAINLY_A_DATE = re.compile(r"\d[-/]\d\d?[-/]\d|\d\.\d\d?\.\d{4}|[A-Za-z]{3}.* \d{4}\b")
_DETAIL = r"(?: (?:name|id|title|handle|url))?$"
_AUTHOR = re.compile(
    r"\b(?:author|user|username|sender|from|account|handle|commenter|speaker|poster|role"
    rf"|screen name|display name){_DETAIL}"
)
_SOURCE = re.compile(
    r"\b(?:source|site|forum|subreddit|channel|chat|platform|outlet|publisher|community|section"
    rf"|category|topic|domain|country|party|group){_DETAIL}"
)
_THREAD = re.compile(rf"\b(?:thread|conversation|video|article|story){_DETAIL}|\blink id$")

Samples = Mapping[str, list[str]]  # the first values of each column or dotted field


def sample_columns(scanned: ScannedTable) -> Samples:
    """All but the text."""
    samples = defaultdict(list)
    for row in islice(scanned.rows(), _SAMPLE_ROWS):
        for key, cell in row.cells.items():
            for name, value in _leaves(key, cell):
                samples[name].append(value)
    samples.pop(scanned.table.text_name, None)
    return samples


def find_group_columns(samples: Samples) -> list[str]:
    """Sources, and then authors."""
    return _named_like(samples, _SOURCE, _AUTHOR)


def find_cluster_columns(samples: Samples) -> list[str]:
    """Threads, and then authors."""
    return _named_like(samples, _THREAD, _AUTHOR)


def _named_like(samples: Samples, *patterns: re.Pattern[str]) -> list[str]:
    filled = [name for name, values in samples.items() if any(values)]
    found = (name for pattern in patterns for name in filled if pattern.search(_words(name)))
    return list(dict.fromkeys(found))


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower().strip()


def find_date_columns(samples: Samples) -> list[str]:
    """By their values and their names, with the likeliest first."""
    ranks = {}
    for name, values in samples.items():
        if _UNRELATED.search(words := _words(name)):
            continue
        is_named, filled = bool(_TEMPORAL.search(words)), list(filter(None, values))
        dates = [text for text in filled if is_named or _PLAINLY_A_DATE.search(text[:60])]
        if 2 * sum(map(bool, map(parse_hour, dates))) > len(filled) or (is_named and not filled):
            is_secondary = bool(_SECONDARY.search(words))
            ranks[name] = not filled, is_secondary, not _POSTED.search(words), not is_named
    return sorted(ranks, key=ranks.__getitem__)


def other_date_columns(samples: Samples, names: Sequence[str]) -> list[str]:
    """Those after the first that give other hours. An export may have one date spelled twice."""
    hours = {name: list(map(parse_hour, samples.get(name, ()))) for name in names}
    return [name for name in names[1:] if hours[name] != hours[names[0]]]


def _leaves(name: str, cell: Cell, depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(cell, str) and cell.startswith("{"):
        with suppress(ValueError, RecursionError):  # a flat table holds a nested value as JSON
            cell = json.loads(cell)
    if isinstance(cell, dict) and depth < 4:
        for key, inner in cell.items():
            yield from _leaves(f"{name}.{key}", inner, depth + 1)
    else:
        yield name, as_text(cell).strip()
