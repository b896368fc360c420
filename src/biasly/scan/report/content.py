"""Works out what a report says, apart from how it is drawn."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from biasly.detect.folder import CONFIG, ModelFolder
from biasly.detect.labels import FLAGGING_LABEL, LABELS, family
from biasly.errors import BiaslyError
from biasly.measures.intervals import Estimate
from biasly.measures.prevalence import Prevalence
from biasly.scan.fields import FILE_KEY
from biasly.scan.grouping import LANGUAGE, UNKNOWN_LANGUAGE
from biasly.scan.labelled_sample import LabelledSample
from biasly.scan.report import columns
from biasly.scan.report.aggregates import NO_TARGET, Aggregates
from biasly.scan.report.agreement import measure_agreement
from biasly.scan.report.breakdown import Breakdown
from biasly.scan.report.dates import DateOrder, resolve_dates
from biasly.scan.report.estimates import MAX_UNSAMPLED, Estimator, Group, rows_by_cluster
from biasly.scan.report.excerpts import Gravest
from biasly.scan.report.trend import Trend
from biasly.scan.sample import LABEL_KEY
from biasly.scan.scanned import THREAT_LABEL, ScannedTable
from biasly.tables.hints import format_names

_FEW_CLUSTERS = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class ReportOptions:
    by: Sequence[str]
    baseline: str | None
    cluster: str | None
    date_column: str | None
    date_order: DateOrder | None
    period: str | None
    passages: int


class Target(NamedTuple):
    """The rows with the hate label that the model finds aimed at one group of people."""

    group: Group
    share: Estimate | None  # of all the rows scanned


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
        options: ReportOptions,
        sample: LabelledSample | None,
    ) -> None:
        self.file_name, self.only_flagged, self.sample = scanned.name, scanned.only_flagged, sample
        self.is_corrected = bool(sample) and not self.only_flagged  # where there are enough labels
        self.cluster = scanned.field(options.cluster, "--cluster") if options.cluster else None
        if self.only_flagged and (self.cluster or options.baseline):
            raise BiaslyError(
                f"{scanned.name} has only flagged rows, and --cluster and --baseline need them all."
                "\nScan again without --only-flagged."
            )
        samples = columns.sample_columns(scanned)
        dates = [options.date_column] if options.date_column else columns.find_date_columns(samples)
        by = [*options.by, *(sample.drawn_by if sample else ())] or {FILE_KEY} & {*scanned.keys}
        self._by = [scanned.field(name, "--by") for name in by]
        self.totals = totals = Aggregates(
            scanned.field(dates[0], "--date-column") if dates else None,
            [*self._by, LANGUAGE],
            self.cluster,
            sample,
        )
        gravest = Gravest(options.passages)
        for row in scanned.rows():
            totals.add(row)
            gravest.add(row)
        self.excerpts = gravest.excerpts()
        self.models = [ModelInfo.of(*key, n, folder) for key, n in totals.settings.most_common()]
        self.rows_scanned = _rows_scanned(totals) if self.only_flagged else totals.total.rows

        self._estimator = Estimator(
            totals.total, corrects=self.is_corrected, is_clustered=bool(self.cluster)
        )
        self.prevalence = self._prevalence(sample) if sample else None
        self.agreement = measure_agreement(sample) if sample else None
        self._count_labels(folder)
        self.breakdowns = self._breakdowns(options.baseline)
        self.targets = self._targets()
        chosen = {field.name for field in self._by[: len(options.by)]}
        self.lacks_labels = self.is_corrected and not all(
            group.corrected
            for one in self.breakdowns
            if one.column in chosen
            for group in one.shown
        )

        # Columns that the user could also compare or cluster by.
        offered = [] if options.by else columns.find_group_columns(samples)
        self.group_columns = [name for name in offered if name not in by]
        can_cluster = not (self.cluster or self.only_flagged)
        self.cluster_columns = columns.find_cluster_columns(samples) if can_cluster else []

        other_dates = columns.other_date_columns(samples, dates)
        self.notes = [*scanned.table.notes, *self._caveats(other_dates)]
        if options.passages and not scanned.table.text_field:
            self.notes.append("No column is plainly the text. To quote it, give --text-column.")
        self.trend = None
        try:
            self.trend = self._trend(dates, options)
        except BiaslyError as error:
            if options.date_column or options.period:
                raise
            self.notes.append(f"There is no trend. {error}".replace("\n", " "))

    @property
    def recall(self) -> Estimate | None:
        return self.prevalence.recall if self.prevalence and self.is_corrected else None

    def _prevalence(self, sample: LabelledSample) -> Prevalence:
        sample.check_matched()
        found = self._estimator.overall()
        if not sample.labelled or found.unsampled > MAX_UNSAMPLED * self.totals.total.rows:
            raise BiaslyError(
                f"There is no label yet in {sample.name} for ranges of scores that hold "
                f"{found.unsampled:,} rows.\n"
                f'Label more rows: write yes or no in the column "{LABEL_KEY}".'
            )
        return found

    def _count_labels(self, folder: ModelFolder) -> None:
        totals = self.totals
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
            name: self._estimator.share_of_all(count, rows, totals.labels_by_cluster[name])
            for name, count in self.counts.items()
            if (rows := self.rows_scanned) and name in self.complete
        }

    def _breakdowns(self, baseline: str | None) -> list[Breakdown]:
        is_multilingual = len(self.totals.groups[LANGUAGE].keys() - {UNKNOWN_LANGUAGE}) > 1
        found = [
            Breakdown(field.name, counts, self._estimator, baseline)
            for field, counts in self.totals.groups.items()
            if field in self._by or is_multilingual
        ]
        if baseline and not any(breakdown.has_chosen_baseline for breakdown in found):
            names = [group.name for breakdown in found for group in breakdown.shown]
            remedy = f"Give --baseline one such as: {format_names(names)}" if names else "Give --by"
            raise BiaslyError(f'No breakdown has the group "{baseline}".\n{remedy}.')
        return found

    def _targets(self) -> list[Target]:
        counts = self.totals.targets
        if not counts.keys() - {NO_TARGET}:
            return []
        rows = self.rows_scanned if FLAGGING_LABEL in self.shares else None
        groups = self._estimator.groups(counts)
        groups.sort(key=lambda group: (group.name == NO_TARGET, -group.count.rows, group.name))
        share = self._estimator.share_of_all
        return [
            Target(g, share(g.count.rows, rows, rows_by_cluster(g.count)) if rows else None)
            for g in groups
        ]

    def _trend(self, names: Sequence[str], options: ReportOptions) -> Trend | None:
        if not names:
            raise BiaslyError("No column seems to hold dates. Give --date-column.")
        hours = self.totals.hours
        dates = resolve_dates(list(filter(None, hours)), options.date_order, names[0])
        if len(set(dates.values())) < 2:
            self.notes.append(f'There is no trend: "{names[0]}" has fewer than two dates or hours.')
            return None
        dated = [(date, hours[hour]) for hour, date in dates.items()]
        return Trend(names[0], dated, self._estimator, options.period)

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
        if self.prevalence and self.prevalence.unsampled:
            yield (
                f"Rows in a range of scores with no label yet: {self.prevalence.unsampled:,}. The "
                "intervals allow for all or none of them being hate. Label more to narrow them."
            )
        if self.cluster and self.totals.unclustered:
            yield (
                f'Rows with no "{self.cluster.name}", each counted as a cluster of its own: '
                f"{self.totals.unclustered:,}."
            )
        if self.cluster and len(self.totals.clusters) + self.totals.unclustered < _FEW_CLUSTERS:
            yield f'"{self.cluster.name}" has few clusters, so the intervals are rough.'
        if other_date_columns:
            yield f"There are also dates in {format_names(other_date_columns)}. See --date-column."


def _rows_scanned(totals: Aggregates) -> int | None:
    recorded, *others = totals.rows_scanned  # several scans may have been pasted together
    return recorded if recorded and not others and recorded >= totals.total.rows else None
