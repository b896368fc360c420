"""What a report says, before any of it is drawn."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from biasly.detect.folder import CONFIG, ModelFolder
from biasly.errors import BiaslyError
from biasly.measures.intervals import Estimate
from biasly.measures.prevalence import Stratum, estimate_count
from biasly.scan.fields import FILE_KEY
from biasly.scan.report.date_column import find_date_columns
from biasly.scan.report.dates import DateOrder
from biasly.scan.report.tally import Count, Tally
from biasly.scan.report.trend import Trend, trend_of
from biasly.scan.sample import LabelledSample
from biasly.scan.scanned import Scanned
from biasly.tables.text_column import column_key, listed, names_text

_GROUPS_SHOWN = 15
_ONLY_FLAGGED = (
    "The scan kept only the flagged rows, so the trend and the breakdowns give counts. "
    "For their shares, scan without --only-flagged."
)
_ONLY_FLAGGED_OF_UNKNOWN = (
    "This file seems to hold only the flagged rows of a scan, and does not say how many rows were "
    "scanned. The report gives counts. For shares, scan without --only-flagged."
)


@dataclass(frozen=True, slots=True)
class Breakdown:
    column: str
    groups: list[tuple[str, Count]]  # those with the most flagged rows
    rest: Count

    @classmethod
    def of(cls, column: str, counts: Mapping[str | None, Count]) -> "Breakdown":
        named = [(name, count) for name, count in counts.items() if name is not None]
        named.sort(key=lambda group: (-group[1].flagged, -group[1].rows, group[0]))
        shown = dict(named[:_GROUPS_SHOWN])
        rest = Count.sum(count for name, count in counts.items() if name not in shown)
        return cls(column, [(name or "(blank)", count) for name, count in shown.items()], rest)

    @property
    def shares(self) -> list[tuple[str, Estimate]]:
        return [(name, count.share) for name, count in self.groups]


@dataclass(frozen=True, slots=True)
class Correction:
    """By people's labels: shares of all rows, of the flagged and of the others that are hate."""

    labelled: int
    unlabelled: int
    overall: Estimate | None  # None if the scan kept only flagged rows
    flagged: Estimate | None
    unflagged: Estimate | None

    @classmethod
    def of(cls, sample: LabelledSample, total: Count, only_flagged: bool) -> "Correction":
        strata = sample.strata()
        flagged, others = ([s for band, s in strata.items() if band[0] is f] for f in (True, False))
        return cls(
            sum(stratum.labelled for stratum in strata.values()),
            sample.unlabelled,
            None if only_flagged else _share_of(flagged + others, total.rows),
            _share_of(flagged, total.flagged) if flagged else None,
            _share_of(others, total.rows - total.flagged) if others and not only_flagged else None,
        )


@dataclass(frozen=True, slots=True)
class ModelFacts:
    id: str
    rows: int
    thresholds: dict[str, float]  # as far as they are known
    changed: bool
    is_available: bool
    error_rates: dict[str, dict[str, Any]]  # at its own thresholds; empty if it is not at hand

    @classmethod
    def of(cls, model: str, changed: str, rows: int, folder: ModelFolder) -> "ModelFacts":
        try:
            pairs = [pair.split("=") for pair in changed.split(",") if pair]
            chosen = {label: float(value) for label, value in pairs}
        except ValueError:
            raise BiaslyError("biasly_thresholds was altered. Scan the table again.") from None
        config = json.loads((folder.path / CONFIG).read_bytes()) if folder.id == model else {}
        thresholds = {**config.get("thresholds", {}), **chosen}
        return cls(
            model, rows, thresholds, bool(chosen), bool(config), config.get("error_rates", {})
        )


@dataclass(frozen=True, slots=True)
class Findings:
    file_name: str
    tally: Tally
    only_flagged: bool
    rows_scanned: int | None  # the denominator of the overall shares, if it is known
    models: list[ModelFacts]
    trend: Trend | None
    breakdowns: list[Breakdown]
    correction: Correction | None
    notes: list[str]  # for the page and the terminal alike


def examine(
    scanned: Scanned,
    folder: ModelFolder,
    *,
    by: Sequence[str],
    date_column: str | None,
    date_order: DateOrder | None,
    passages: int,
    sample: LabelledSample | None,
) -> Findings:
    date_columns = [date_column] if date_column else find_date_columns(scanned)
    date_name = date_columns[0] if date_columns else None
    by = by or [key for key in scanned.keys if key == FILE_KEY]
    tally = Tally(
        _field(scanned, date_name, "--date-column") if date_name else (),
        {name: _field(scanned, name, "--by") for name in by},
        passages,
    )
    for row in scanned.rows():
        tally.add(row)
        if sample:
            sample.add(row)
    models = [ModelFacts.of(*key, rows, folder) for key, rows in tally.settings.most_common()]
    notes, trend = [*scanned.table.notes, *_cautions(scanned, tally, models, passages)], None
    rows_scanned = _rows_scanned(scanned, tally)
    if scanned.only_flagged:
        notes.append(_ONLY_FLAGGED if rows_scanned else _ONLY_FLAGGED_OF_UNKNOWN)
    if sample and sample.disagreements:
        notes.append(
            f"Rows that your samples label differently: {sample.disagreements:,}. Each counts as "
            "the share of its labels that say yes."
        )
    if others := date_columns[1:]:
        notes.append(f"There are also dates in: {listed(others)}. Choose with --date-column.")
    try:
        if not date_name:
            notes.append("There is no trend: no column seems to hold dates. Give --date-column.")
        elif not (trend := trend_of(tally.days, date_order, date_name)):
            notes.append(f'There is no trend: "{date_name}" has fewer than two days in it.')
    except BiaslyError as error:
        if date_column:
            raise
        notes.append(f"There is no trend. {error}".replace("\n", " "))
    return Findings(
        scanned.table.path.name,
        tally,
        scanned.only_flagged,
        rows_scanned,
        models,
        trend,
        [Breakdown.of(name, counts) for name, counts in tally.groups.items()],
        Correction.of(sample, tally.total, scanned.only_flagged) if sample else None,
        notes,
    )


def _rows_scanned(scanned: Scanned, tally: Tally) -> int | None:
    if not scanned.only_flagged:
        return tally.total.rows
    recorded, *others = tally.rows_scanned  # several scans may have been pasted together
    return recorded if recorded and not others and recorded >= tally.total.rows else None


def _cautions(
    scanned: Scanned, tally: Tally, models: Sequence[ModelFacts], passages: int
) -> list[str]:
    cautions = []
    if len(models) > 1:
        cautions.append("The rows were scanned with different models or thresholds.")
    cautions += [
        f"The model {facts.id} is not at hand. Give --model for its thresholds and error rates."
        for facts in models
        if not facts.is_available
    ]
    if passages and not scanned.table.text_field:
        cautions.append("No column is plainly the text. To show passages, give --text-column.")
    return cautions


def _field(scanned: Scanned, name: str, flag: str) -> tuple[str, ...]:
    is_column = any(names_text(key, name) for key in scanned.keys)
    first, *steps = [name] if is_column else name.split(".")
    return column_key(scanned.table.path.name, scanned.keys, first, flag), *steps


def _share_of(strata: Sequence[Stratum], rows: int) -> Estimate:
    return Estimate(*(count / rows for count in estimate_count(strata)))
