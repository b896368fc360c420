"""The share of rows with the hate label, over time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import date, timedelta
from itertools import accumulate

from biasly.measures.intervals import newcombe_interval
from biasly.scan.report.aggregates import Count

_MAX_PERIODS = 60
_ROWS_PER_PERIOD = 30  # with fewer on average, a longer period shows more
_PERIOD_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}  # at most
_PERIOD_STARTS: dict[str, Callable[[date], date]] = {
    "day": lambda day: day,
    "week": lambda day: day - timedelta(day.weekday()),
    "month": lambda day: day.replace(day=1),
    "year": lambda day: day.replace(month=1, day=1),
}


class Trend:
    """Counts by period, and the change between two halves of the rows. It needs two days."""

    def __init__(self, column: str, days: Iterable[tuple[date, Count]]) -> None:
        self.column, dated = column, sorted(days, key=lambda pair: pair[0])
        by_period = {name: _resample(dated, start) for name, start in _PERIOD_STARTS.items()}
        daily, self.rows = by_period["day"], sum(count.rows for _, count in dated)
        self.period = _choose_period(by_period, self.rows)
        self.period_days = _PERIOD_DAYS[self.period]
        self.counts = by_period[self.period]  # by each period's first day, in order
        self.plotted = _large_periods(self.counts)

        rows_before = accumulate(count.rows for count in daily.values())
        splits = zip(list(daily)[1:], rows_before, strict=False)
        self.middle = min(splits, key=lambda split: abs(2 * split[1] - self.rows))[0]
        self.earlier = Count.sum(count for day, count in dated if day < self.middle).share
        self.later = Count.sum(count for day, count in dated if day >= self.middle).share
        self.change = newcombe_interval(self.later, self.earlier)

    def consecutive_runs(self) -> list[list[date]]:
        """The plotted periods, split at each gap so that no line crosses it."""
        runs: list[list[date]] = []
        for day in self.plotted:
            if not runs or (day - runs[-1][-1]).days > self.period_days:
                runs.append([])
            runs[-1].append(day)
        return runs


def _resample(days: list[tuple[date, Count]], start: Callable[[date], date]) -> dict[date, Count]:
    periods: defaultdict[date, Count] = defaultdict(Count)
    for day, count in days:
        periods[start(day)].add(count)
    return periods


def _large_periods(counts: Mapping[date, Count]) -> list[date]:
    """A period of a few rows has a share near 0% or 100%, and would stretch both axes."""
    minimum = min(_ROWS_PER_PERIOD, max(5, max(count.rows for count in counts.values()) // 10))
    return [day for day, count in counts.items() if count.rows >= minimum]


def _choose_period(by_period: Mapping[str, Mapping[date, Count]], rows: int) -> str:
    """The shortest period that plots nine rows in ten without crowding the chart."""
    max_periods = max(4, min(_MAX_PERIODS, rows // _ROWS_PER_PERIOD))
    plotted = {name: _large_periods(counts) for name, counts in by_period.items()}
    usable = [name for name, days in plotted.items() if len(days) > 1]
    for name in usable:
        rows_plotted = sum(by_period[name][day].rows for day in plotted[name])
        if len(plotted[name]) <= max_periods and rows_plotted >= 0.9 * rows:
            return name
    return (usable or [name for name, counts in by_period.items() if len(counts) > 1])[-1]
