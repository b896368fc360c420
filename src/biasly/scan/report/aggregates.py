"""Counts what the report shows, in one pass over a scan and in bounded memory."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from biasly.detect.labels import Label
from biasly.measures.intervals import Estimate, wilson_interval
from biasly.scan.report.dates import Day, parse_day
from biasly.scan.scanned import ScannedRow
from biasly.tables.cells import as_text
from biasly.tables.nested import get_nested

_SCORE_BINS, _SEVERITY_BINS = 20, 10
_MAX_GROUPS, _MAX_GROUP_NAME_LENGTH = 200_000, 200


@dataclass(slots=True)
class Count:
    rows: int = 0
    hate: int = 0
    threats: int = 0

    @classmethod
    def sum(cls, counts: Iterable["Count"]) -> "Count":
        total = cls()
        for count in counts:
            total.add(count)
        return total

    def add(self, other: "Count") -> None:
        self.rows += other.rows
        self.hate += other.hate
        self.threats += other.threats

    @property
    def share(self) -> Estimate:
        """The share of rows with the hate label."""
        return wilson_interval(self.hate, self.rows)


class Aggregates:
    """A field is a column's key, followed by any steps into its nested cells."""

    def __init__(
        self, date_field: Sequence[str], group_fields: Mapping[str, Sequence[str]]
    ) -> None:
        self._date_field, self._group_fields = date_field, group_fields
        self.total, self.flagged = Count(), 0
        self.flag_on: set[tuple[Label, ...]] = set()
        self.labels: Counter[Label] = Counter()
        self.notes: Counter[str] = Counter()
        self.settings: Counter[tuple[str, str]] = Counter()  # by model and changed thresholds
        self.rows_scanned: set[int | None] = set()
        self.scores: defaultdict[Label, list[int]] = defaultdict(lambda: [0] * _SCORE_BINS)
        self.severities = [0] * _SEVERITY_BINS  # of flagged rows
        self.days: defaultdict[Day | None, Count] = defaultdict(Count)
        # Groups beyond _MAX_GROUPS are counted together under None.
        self.groups = {name: defaultdict[str | None, Count](Count) for name in group_fields}

    def add(self, row: ScannedRow) -> None:
        count = Count(1, row.is_hate, row.is_threat)
        self.total.add(count)
        self.flagged += row.flagged
        self.flag_on.add(row.flag_on)
        self.labels.update(row.labels)
        self.notes.update(row.notes)
        self.settings[row.model, row.changed_thresholds] += 1
        self.rows_scanned.add(row.rows_scanned)
        for label, score in row.scores.items():
            self.scores[label][min(int(score * _SCORE_BINS + 1e-9), _SCORE_BINS - 1)] += 1
        if self._date_field:
            self.days[parse_day(_value(row, self._date_field))].add(count)
        for name, groups in self.groups.items():
            group = _value(row, self._group_fields[name])[:_MAX_GROUP_NAME_LENGTH]
            groups[group if group in groups or len(groups) < _MAX_GROUPS else None].add(count)
        if row.flagged and row.severity is not None:
            self.severities[min(int(row.severity * _SEVERITY_BINS / 5), _SEVERITY_BINS - 1)] += 1


def _value(row: ScannedRow, field: Sequence[str]) -> str:
    return as_text(get_nested(row.cells.get(field[0]), field[1:])).strip()
