"""One pass over a scan, keeping only what the report shows."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from biasly.detect.labels import LABELS, Label
from biasly.measures.intervals import Estimate, wilson_interval
from biasly.scan.report.dates import Day, read_day
from biasly.scan.scanned import ScannedRow, ScannedSpan
from biasly.tables.cells import as_text
from biasly.tables.nested import dig
from biasly.tables.text_column import folded

SCORE_BINS, SEVERITY_BINS = 20, 10
MOST_GROUPS = 200_000
_LONGEST_GROUP_NAME = 200
_ID_NAMES = ("id", "commentid", "messageid", "tweetid")
_CONTEXT, _LONGEST_PASSAGE = 120, 600  # characters


@dataclass(slots=True)
class Count:
    rows: int = 0
    flagged: int = 0

    @classmethod
    def sum(cls, counts: Iterable[Self]) -> Self:
        total = cls()
        for count in counts:
            total.rows += count.rows
            total.flagged += count.flagged
        return total

    def add(self, flagged: bool) -> None:
        self.rows += 1
        self.flagged += flagged

    @property
    def share(self) -> Estimate:
        return wilson_interval(self.flagged, self.rows)


@dataclass(frozen=True, slots=True, order=True)
class Passage:
    severity: float
    hate: float
    parts: tuple[tuple[str, bool], ...]  # each run of text, and whether it is flagged
    position: int = field(compare=False)
    id: str = field(compare=False)
    labels: Sequence[str] = field(compare=False)


class Tally:
    def __init__(
        self, date_field: Sequence[str], group_fields: Mapping[str, Sequence[str]], passages: int
    ) -> None:
        self._date_field, self._group_fields, self._wanted = date_field, group_fields, passages
        self.total = Count()
        self.labels: Counter[str] = Counter()
        self.notes: Counter[str] = Counter()
        self.settings: Counter[tuple[str, str]] = Counter()  # model and changed thresholds
        self.rows_scanned: set[int | None] = set()
        self.scores: defaultdict[Label, list[int]] = defaultdict(lambda: [0] * SCORE_BINS)
        self.severities = [0] * SEVERITY_BINS  # of flagged rows
        self.days: defaultdict[Day | None, Count] = defaultdict(Count)
        # None gathers the groups past MOST_GROUPS.
        self.groups = {name: defaultdict[str | None, Count](Count) for name in group_fields}
        self._worst: list[Passage] = []

    def add(self, row: ScannedRow) -> None:
        self.total.add(row.flagged)
        self.labels.update(row.labels)
        self.notes.update(row.notes)
        self.settings[row.model, row.changed_thresholds] += 1
        self.rows_scanned.add(row.rows_scanned)
        for label, score in row.scores.items():
            self.scores[label][min(int(score * SCORE_BINS + 1e-9), SCORE_BINS - 1)] += 1
        if self._date_field:
            self.days[read_day(_cell(row, self._date_field))].add(row.flagged)
        for name, groups in self.groups.items():
            group = as_text(_cell(row, self._group_fields[name])).strip()[:_LONGEST_GROUP_NAME]
            groups[group if group in groups or len(groups) < MOST_GROUPS else None].add(row.flagged)
        if row.flagged and row.severity is not None:
            self.severities[min(int(row.severity * SEVERITY_BINS / 5), SEVERITY_BINS - 1)] += 1
        if row.flagged and row.text and self._wanted:
            self._consider(row)

    @property
    def worst(self) -> list[Passage]:
        return sorted(self._worst, reverse=True)

    def _consider(self, row: ScannedRow) -> None:
        gravity = row.severity or 0, row.scores.get("hate", 0)
        is_full = len(self._worst) >= self._wanted
        if is_full and gravity <= (self._worst[0].severity, self._worst[0].hate):
            return
        parts = _excerpt(row.text, row.spans)
        passage = Passage(*gravity, parts, row.position, _id_of(row), row.labels)
        if passage not in self._worst:  # a text that was posted again
            (heapq.heappushpop if is_full else heapq.heappush)(self._worst, passage)


def _cell(row: ScannedRow, steps: Sequence[str]) -> object:
    return dig(row.cells.get(steps[0]), steps[1:])


def _id_of(row: ScannedRow) -> str:
    ids = (cell for key, cell in row.cells.items() if folded(key) in _ID_NAMES)
    return as_text(next(ids, None))[:_LONGEST_GROUP_NAME]


def _gravity(span: ScannedSpan) -> float:
    """A span has no severity. Hate and toxicity together follow it better than hate alone."""
    return sum(span.scores.get(label, 0) for label, spec in LABELS.items() if not spec.parent)


def _excerpt(text: str, spans: Sequence[ScannedSpan]) -> tuple[tuple[str, bool], ...]:
    """The gravest span with a little context, as runs of text that are flagged or not."""
    start, end = 0, len(text)
    if spans and len(text) > _LONGEST_PASSAGE:
        gravest = max(spans, key=_gravity)
        start, end = max(0, gravest.start - _CONTEXT), gravest.end + _CONTEXT
    end = min(end, start + _LONGEST_PASSAGE)
    parts, position = [("…" * bool(start), False)], start
    for span_start, last, _ in spans:
        if (first := max(span_start, position)) < min(last, end):
            parts += [(text[position:first], False), (text[first : min(last, end)], True)]
            position = min(last, end)
    parts.append((text[position:end] + "…" * (end < len(text)), False))
    return tuple(part for part in parts if part[0])
