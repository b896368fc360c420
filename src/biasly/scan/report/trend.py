"""The share flagged over time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate
from typing import TypeVar

from biasly.measures.intervals import Estimate, newcombe_interval
from biasly.scan.report.dates import DateOrder, Day, settle
from biasly.scan.report.tally import Count

Key = TypeVar("Key")

_MOST_PERIODS = 60
_ROWS_PER_PERIOD = 30  # on average; with fewer, a longer period shows more
PERIOD_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}  # at most
_FIRST_DAYS: dict[str, Callable[[date], date]] = {
    "day": lambda day: day,
    "week": lambda day: day - timedelta(day.weekday()),
    "month": lambda day: day.replace(day=1),
    "year": lambda day: day.replace(month=1, day=1),
}


@dataclass(frozen=True, slots=True)
class Trend:
    column: str
    period: str
    counts: dict[date, Count]  # by each period's first day, in order
    plotted: list[date]  # the periods with enough rows for the chart
    undated: int
    middle: date  # the first day of the later half
    earlier: Count
    later: Count

    @property
    def change(self) -> Estimate:
        return newcombe_interval(self.later.share, self.earlier.share)

    def consecutive_runs(self) -> Iterator[list[date]]:
        """The plotted periods, split at each gap so that no line crosses it."""
        run: list[date] = []
        for day in self.plotted:
            if run and (day - run[-1]).days > PERIOD_DAYS[self.period]:
                yield run
                run = []
            run.append(day)
        yield run


def trend_of(
    days: Mapping[Day | None, Count], order: DateOrder | None, column: str
) -> Trend | None:
    """None with fewer than two dates."""
    dates = settle([day for day in days if day], order, column)
    daily = _summed(days, lambda day: dates[day] if day else None)
    if len(daily) < 2:
        return None
    rows = Count.sum(daily.values()).rows
    by_period = {name: _summed(daily, first_day) for name, first_day in _FIRST_DAYS.items()}
    period = _choose_period(by_period, rows)
    middle = _middle(daily, rows)
    return Trend(
        column,
        period,
        by_period[period],
        _large_periods(by_period[period]),
        Count.sum(days.values()).rows - rows,
        middle,
        Count.sum(count for day, count in daily.items() if day < middle),
        Count.sum(count for day, count in daily.items() if day >= middle),
    )


def _large_periods(counts: Mapping[date, Count]) -> list[date]:
    """A period of a few rows has a share near 0% or 100%, and would stretch both axes."""
    fewest = min(_ROWS_PER_PERIOD, max(5, max(count.rows for count in counts.values()) // 10))
    return [day for day, count in counts.items() if count.rows >= fewest]


def _choose_period(by_period: Mapping[str, Mapping[date, Count]], rows: int) -> str:
    """The shortest that plots nine rows in ten without crowding the chart."""
    most = max(4, min(_MOST_PERIODS, rows // _ROWS_PER_PERIOD))
    plotted = {name: _large_periods(counts) for name, counts in by_period.items()}
    usable = [name for name, days in plotted.items() if len(days) > 1]
    for name in usable:
        rows_plotted = sum(by_period[name][day].rows for day in plotted[name])
        if len(plotted[name]) <= most and rows_plotted >= 0.9 * rows:
            return name
    return (usable or [name for name, counts in by_period.items() if len(counts) > 1])[-1]


def _summed(
    counts: Mapping[Key, Count], date_of: Callable[[Key], date | None]
) -> dict[date, Count]:
    gathered = defaultdict(list)
    for key, count in counts.items():
        if day := date_of(key):
            gathered[day].append(count)
    return {day: Count.sum(gathered[day]) for day in sorted(gathered)}


def _middle(daily: Mapping[date, Count], rows: int) -> date:
    """The day that parts the rows most evenly."""
    before = zip(list(daily)[1:], accumulate(count.rows for count in daily.values()), strict=False)
    return min(before, key=lambda pair: abs(2 * pair[1] - rows))[0]
