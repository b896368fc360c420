"""The share flagged over time."""

from collections import defaultdict
from collections.abc import Callable, Mapping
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
    undated: int
    middle: date  # the first day of the later half
    earlier: Count
    later: Count

    @property
    def change(self) -> Estimate:
        return newcombe_interval(self.later.share, self.earlier.share)


def trend_of(
    days: Mapping[Day | None, Count], order: DateOrder | None, column: str
) -> Trend | None:
    """None with fewer than two dates."""
    dates = settle([day for day in days if day], order, column)
    daily = _summed(days, lambda day: dates[day] if day else None)
    if len(daily) < 2:
        return None
    rows = Count.sum(daily.values()).rows
    most = max(4, min(_MOST_PERIODS, rows // _ROWS_PER_PERIOD))
    by_period = {name: _summed(daily, first_day) for name, first_day in _FIRST_DAYS.items()}
    usable = [name for name, counts in by_period.items() if len(counts) > 1]
    period = next((name for name in usable if len(by_period[name]) <= most), usable[-1])
    middle = _middle(daily, rows)
    return Trend(
        column,
        period,
        by_period[period],
        Count.sum(days.values()).rows - rows,
        middle,
        Count.sum(count for day, count in daily.items() if day < middle),
        Count.sum(count for day, count in daily.items() if day >= middle),
    )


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
