"""The share of hate over time."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import accumulate
from typing import NamedTuple

from biasly.errors import BiaslyError
from biasly.scan.report.aggregates import Count
from biasly.scan.report.estimates import MIN_LABELS, Difference, Estimator

_MAX_PERIODS = 60  # unless the user chooses the period
_MAX_CHOSEN_PERIODS = 10_000
_MAX_HOURLY_SPAN = timedelta(days=3)
_ROWS_PER_PERIOD = 30  # with fewer on average, a longer period shows more

Dated = Sequence[tuple[datetime, Count]]


class Period(NamedTuple):
    length: timedelta  # at most
    start: Callable[[datetime], datetime]  # of the period that holds an hour


_PERIODS = {
    "hour": Period(timedelta(hours=1), lambda hour: hour),
    "day": Period(timedelta(1), lambda hour: hour.replace(hour=0)),
    "week": Period(timedelta(7), lambda hour: hour.replace(hour=0) - timedelta(hour.weekday())),
    "month": Period(timedelta(31), lambda hour: hour.replace(day=1, hour=0)),
    "year": Period(timedelta(366), lambda hour: hour.replace(month=1, day=1, hour=0)),
}


class Trend:
    """Shares by period, and the change between two halves of the rows. It needs two hours."""

    def __init__(
        self,
        column: str,
        hours: Collection[tuple[datetime, Count]],
        estimator: Estimator,
        period: str | None = None,
    ) -> None:
        self.column, dated = column, sorted(hours, key=lambda pair: pair[0])
        self.rows = sum(count.rows for _, count in dated)
        if period == "hour" and not any(hour.hour for hour, _ in dated):
            raise BiaslyError(
                f'"{column}" has no times of day. Give --period day, or a longer one.'
            )
        self.period = period or _choose_period(dated)
        self.period_length, start = _PERIODS[self.period]
        counts: defaultdict[datetime, Count] = defaultdict(Count)
        for hour, count in dated:
            counts[start(hour)].add(count)
        if len(counts) > _MAX_CHOSEN_PERIODS:
            raise BiaslyError(
                f'"{column}" has {len(counts):,} {self.period}s, and a report can show '
                f"{_MAX_CHOSEN_PERIODS:,}. Give a longer --period."
            )
        names = {_name(key, self.period): count for key, count in counts.items()}
        self.groups = dict(zip(counts, estimator.groups(names), strict=True))  # by start, in order
        self.plotted = _large_periods({key: count.rows for key, count in counts.items()})

        unit = "day" if self.period != "hour" and len(_rows_by("day", dated)) > 1 else "hour"
        rows = _rows_by(unit, dated)
        splits = zip(list(rows)[1:], accumulate(rows.values()), strict=False)
        middle = min(splits, key=lambda split: abs(2 * split[1] - self.rows))[0]
        self.middle = _name(middle, unit)
        halves = {
            f"from {self.middle}": Count.sum(count for hour, count in dated if hour >= middle),
            f"before {self.middle}": Count.sum(count for hour, count in dated if hour < middle),
        }
        self.change = Difference.of(*estimator.groups(halves))

    def consecutive_runs(self, starts: Sequence[datetime]) -> list[list[datetime]]:
        """These periods, split at each gap so that no line crosses it."""
        runs: list[list[datetime]] = []
        for start in starts:
            if not runs or start - runs[-1][-1] > self.period_length:
                runs.append([])
            runs[-1].append(start)
        return runs


def _name(start: datetime, period: str) -> str:
    return f"{start:%Y-%m-%d %H:00}" if period == "hour" else f"{start:%Y-%m-%d}"


def _rows_by(period: str, dated: Dated, labelled: bool = False) -> Counter[datetime]:
    rows: Counter[datetime] = Counter()
    for hour, count in dated:
        rows[_PERIODS[period].start(hour)] += count.labelled if labelled else count.rows
    return rows


def _large_periods(rows: Mapping[datetime, int]) -> list[datetime]:
    """A period of a few rows has a share near 0% or 100%, and would stretch both axes."""
    minimum = min(_ROWS_PER_PERIOD, max(5, max(rows.values()) // 10))
    return [start for start, count in rows.items() if count >= minimum]


def _choose_period(dated: Dated) -> str:
    """The shortest period that plots nine rows in ten without crowding the chart. With labels, it
    is the shortest such that has enough of them for nine rows in ten, if any has.
    """
    is_brief = dated[-1][0] - dated[0][0] <= _MAX_HOURLY_SPAN
    has_hours = is_brief and len({hour.hour for hour, _ in dated}) > 1
    by_period = {name: _rows_by(name, dated) for name in _PERIODS if name != "hour" or has_hours}
    total = by_period["day"].total()
    max_periods = max(4, min(_MAX_PERIODS, total // _ROWS_PER_PERIOD))
    plotted = {name: _large_periods(rows) for name, rows in by_period.items()}

    def hold_most_rows(name: str, starts: Collection[datetime]) -> bool:
        return sum(by_period[name][start] for start in starts) >= 0.9 * total

    def has_labels(name: str) -> bool:
        labels = _rows_by(name, dated, labelled=True)
        return hold_most_rows(name, [start for start in labels if labels[start] >= 2 * MIN_LABELS])

    usable = [name for name, starts in plotted.items() if len(starts) > 1]
    clear = [n for n in usable if len(plotted[n]) <= max_periods and hold_most_rows(n, plotted[n])]
    if clear:
        return next(filter(has_labels, clear), clear[0])
    return (usable or [name for name, rows in by_period.items() if len(rows) > 1])[-1]
