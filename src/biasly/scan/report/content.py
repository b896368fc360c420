"""Works out what a report says, apart from how it is drawn."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from biasly.detect.folder import CONFIG, ModelFolder
from biasly.detect.labels import LABELS, family
from biasly.errors import BiaslyError
from biasly.measures.intervals import wilson_interval
from biasly.scan.fields import FILE_KEY
from biasly.scan.report.aggregates import Aggregates, Count
from biasly.scan.report.date_column import find_date_columns
from biasly.scan.report.dates import DateOrder, resolve_dates
from biasly.scan.report.excerpts import Gravest
from biasly.scan.report.trend import Trend
from biasly.scan.sample import LabelledSample
from biasly.scan.scanned import THREAT_LABEL, ScannedTable
from biasly.tables.hints import format_names
from biasly.tables.text_column import column_key, header_matches

_GROUPS_SHOWN = 15


@dataclass(frozen=True, slots=True)
class ModelInfo:
    id: str
    rows: int
    config: dict[str, Any]  # empty if the scan's model is not the one that was given
    changed_thresholds: dict[str, float]

    @classmethod
    def of(cls, model: str, changed: str, rows: int, folder: ModelFolder) -> "ModelInfo":
        try:
            pairs = [pair.split("=") for pair in changed.split(",") if pair]
            thresholds = {label: float(value) for label, value in pairs}
        except ValueError:
            raise BiaslyError("biasly_thresholds was altered. Scan the table again.") from None
        config = json.loads((folder.path / CONFIG).read_bytes()) if folder.id == model else {}
        return cls(model, rows, config, thresholds)

    @property
    def thresholds(self) -> dict[str, float]:
        return {**self.config.get("thresholds", {}), **self.changed_thresholds}


class Report:
    def __init__(
        self,
        scanned: ScannedTable,
        folder: ModelFolder,
        *,
        by: Sequence[str],
        date_column: str | None,
        date_order: DateOrder | None,
        passages: int,
        sample: LabelledSample | None,
    ) -> None:
        date_columns = [date_column] if date_column else find_date_columns(scanned)
        by = by or [key for key in scanned.keys if key == FILE_KEY]
        self.totals = totals = Aggregates(
            _field(scanned, date_columns[0], "--date-column") if date_columns else (),
            {name: _field(scanned, name, "--by") for name in by},
        )
        gravest = Gravest(passages)
        for row in scanned.rows():
            totals.add(row)
            gravest.add(row)
            if sample:
                sample.add(row)

        self.file_name, self.only_flagged, self.sample = scanned.name, scanned.only_flagged, sample
        self.excerpts = gravest.excerpts()
        self.prevalence = sample.prevalence() if sample else None
        self.models = [ModelInfo.of(*key, n, folder) for key, n in totals.settings.most_common()]
        self.breakdowns = {name: _top_groups(groups) for name, groups in totals.groups.items()}
        self.rows_scanned = _rows_scanned(totals) if self.only_flagged else totals.total.rows

        self.counts = {"flagged": totals.flagged}
        self.counts |= {label: totals.labels[label] for label in (*totals.scores, *totals.labels)}
        self.has_threats = THREAT_LABEL in self.counts
        self.flag_on = [name for name in self.counts if any(name in on for on in totals.flag_on)]
        # A scan of only the flagged rows still has every row with a label that flags.
        known = {**LABELS, **folder.labels}
        kept = [{*on}.union(*(family(label, known) for label in on)) for on in totals.flag_on]
        self.complete = (
            {"flagged", *set.intersection(*kept)} if self.only_flagged else {*self.counts}
        )
        self.shares = {
            name: wilson_interval(count, self.rows_scanned)
            for name, count in self.counts.items()
            if self.rows_scanned and name in self.complete
        }

        self.notes = [*scanned.table.notes, *self._caveats(date_columns[1:])]
        if passages and not scanned.table.text_field:
            self.notes.append("No column is plainly the text. To quote it, give --text-column.")
        self.trend = None
        try:
            self.trend = self._trend(date_columns, date_order)
        except BiaslyError as error:  # the order of day and month is unclear
            if date_column:
                raise
            self.notes.append(f"There is no trend. {error}".replace("\n", " "))

    def _trend(self, columns: Sequence[str], order: DateOrder | None) -> Trend | None:
        if not columns:
            self.notes.append(
                "There is no trend: no column seems to hold dates. Give --date-column."
            )
            return None
        dates = resolve_dates(list(filter(None, self.totals.days)), order, columns[0])
        if len(set(dates.values())) < 2:
            self.notes.append(f'There is no trend: "{columns[0]}" has fewer than two days in it.')
            return None
        return Trend(columns[0], [(dates[day], self.totals.days[day]) for day in dates])

    def _caveats(self, other_date_columns: Sequence[str]) -> Iterator[str]:
        if not self.rows_scanned:
            yield (
                "This file seems to hold only the flagged rows of a scan, and has no count of "
                "all its rows. The report gives counts. For shares, scan without --only-flagged."
            )
        elif self.only_flagged:
            yield (
                "The scan kept only the flagged rows, so the trend and the breakdowns give counts. "
                "For their shares, scan without --only-flagged."
            )
        if len(self.models) > 1:
            yield "The rows were scanned with different models or thresholds."
        if len(self.totals.flag_on) > 1:
            yield "The rows were scanned with different --flag-on labels."
        for model in self.models:
            if not model.config:
                yield f"To show the thresholds and error rates of {model.id}, give it as --model."
        if self.sample and self.sample.disagreements:
            yield (
                f"Rows that your samples label differently: {self.sample.disagreements:,}. Each "
                "counts as the share of its labels that say yes."
            )
        if other_date_columns:
            yield f"There are also dates in {format_names(other_date_columns)}. See --date-column."


def _top_groups(counts: Mapping[str | None, Count]) -> tuple[list[tuple[str, Count]], Count]:
    """The groups with the most hate and threats, and the sum of the others."""
    named = [(name, count) for name, count in counts.items() if name is not None]
    named.sort(key=lambda group: (-group[1].hate - group[1].threats, -group[1].rows, group[0]))
    shown = dict(named[:_GROUPS_SHOWN])
    others = Count.sum(count for name, count in counts.items() if name not in shown)
    return [(name or "(blank)", count) for name, count in shown.items()], others


def _rows_scanned(totals: Aggregates) -> int | None:
    recorded, *others = totals.rows_scanned  # several scans may have been pasted together
    return recorded if recorded and not others and recorded >= totals.total.rows else None


def _field(scanned: ScannedTable, name: str, flag: str) -> tuple[str, ...]:
    is_column = any(header_matches(key, name) for key in scanned.keys)
    first, *steps = [name] if is_column else name.split(".")
    return column_key(scanned.name, scanned.keys, first, flag), *steps
