"""Counts what the report shows, in one pass over a scan."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from biasly.detect.labels import Label
from biasly.measures.prevalence import StratumKey
from biasly.scan.grouping import Field
from biasly.scan.labelled_sample import LabelledSample
from biasly.scan.report.dates import Hour, parse_hour
from biasly.scan.scanned import ScannedRow
from biasly.scan.strata import stratum_key

NO_TARGET = "(none named)"
_SCORE_BINS, _SEVERITY_BINS = 20, 10
_MAX_GROUPS = 200_000


class Cell(NamedTuple):
    stratum: StratumKey | None
    cluster: int


@dataclass(slots=True)
class Count:
    rows: int = 0
    hate: int = 0
    threats: int = 0
    cells: Counter[Cell] | None = None  # its rows, if the report has labels or clusters
    labels: list[tuple[Cell, float]] | None = None  # its labelled rows, with their shares of yes

    @classmethod
    def sum(cls, counts: Iterable["Count"]) -> "Count":
        total = cls()
        for count in counts:
            total.add(count)
        return total

    @property
    def labelled(self) -> int:
        return len(self.labels or ())

    def add(self, other: "Count") -> None:
        self.rows += other.rows
        self.hate += other.hate
        self.threats += other.threats
        if other.cells:
            self.cells = self.cells or Counter()
            for cell, rows in other.cells.items():
                self.cells[cell] += rows
        if other.labels:
            self.labels = self.labels or []
            self.labels += other.labels


class Aggregates:
    """Its memory is bounded, unless it has a field of clusters."""

    def __init__(
        self,
        date_field: Field | None,
        group_fields: Sequence[Field],
        cluster_field: Field | None,
        sample: LabelledSample | None,
    ) -> None:
        self._date_field, self._cluster_field, self._sample = date_field, cluster_field, sample
        self.total, self.flagged = Count(), 0
        self.flag_on: set[tuple[Label, ...]] = set()
        self.labels: Counter[Label] = Counter()
        self.notes: Counter[str] = Counter()
        self.settings: Counter[tuple[str, str]] = Counter()  # by model and changed thresholds
        self.rows_scanned: set[int | None] = set()
        self.scores: defaultdict[Label, list[int]] = defaultdict(lambda: [0] * _SCORE_BINS)
        self.severities = [0] * _SEVERITY_BINS  # of flagged rows
        self.hours: defaultdict[Hour | None, Count] = defaultdict(Count)
        # Groups beyond _MAX_GROUPS are counted together under None.
        self.groups = {field: defaultdict[str | None, Count](Count) for field in group_fields}
        self.targets: defaultdict[str, Count] = defaultdict(Count)  # of rows with the hate label
        self.clusters: dict[str, int] = {}  # their numbers, from 1
        self.unclustered = 0  # rows with a blank cluster
        self.labels_by_cluster: defaultdict[Label, Counter[int]] = defaultdict(Counter)

    def add(self, row: ScannedRow) -> None:
        count = self._count(row)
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
            self.hours[parse_hour(row.value(self._date_field))].add(count)
        for field, groups in self.groups.items():
            group = row.value(field)
            groups[group if group in groups or len(groups) < _MAX_GROUPS else None].add(count)
        if row.is_hate:
            for target in {group for span in row.spans for group in span.groups} or {NO_TARGET}:
                self.targets[target].add(count)
        if row.flagged and row.severity is not None:
            self.severities[min(int(row.severity * _SEVERITY_BINS / 5), _SEVERITY_BINS - 1)] += 1

    def _count(self, row: ScannedRow) -> Count:
        count, cluster = Count(1, row.is_hate, row.is_threat), 0
        if self._cluster_field:
            if name := row.value(self._cluster_field):
                cluster = self.clusters.setdefault(name, len(self.clusters) + 1)
            else:  # anonymous rows are not one author
                cluster = -row.position
                self.unclustered += 1
            for label in row.labels + ["flagged"] * row.flagged:
                self.labels_by_cluster[label][cluster] += 1
        if self._sample or self._cluster_field:
            cell = Cell(stratum_key(row, self._sample.designs if self._sample else ()), cluster)
            count.cells = Counter({cell: 1})
            if self._sample and (answer := self._sample.match(row)) is not None and cell.stratum:
                count.labels = [(cell, answer)]
        return count
