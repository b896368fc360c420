"""Days from the dates that exports hold."""

import re
from collections.abc import Collection
from datetime import UTC, date, datetime
from typing import Literal

from dateutil import parser

from biasly.errors import BiaslyError
from biasly.tables.cells import as_text
from biasly.tables.model import Cell

DateOrder = Literal["dmy", "mdy"]
# A date like 01/02/2024 stays as its three numbers until the whole column has shown its order.
Day = date | tuple[int, int, int]

_EPOCH = re.compile(r"(\d{9,10})(?:\d{3}){0,3}(?:\.\d*)?")  # seconds, down to nanoseconds
_EITHER_ORDER = re.compile(r"(\d\d?)[./-](\d\d?)[./-](\d{4}|\d\d)(?![\d./-])")
_YEARS = range(1970, 2101)
_LONGEST = 60


def read_day(cell: Cell) -> Day | None:
    """In UTC, if the cell names a zone."""
    text = as_text(cell).strip()
    if len(text) > _LONGEST:
        return None
    if found := _EITHER_ORDER.match(text):
        year = int(found[3])
        return int(found[1]), int(found[2]), year + 2000 if year < 100 else year
    try:
        moment = _moment(text)
        day = (moment.astimezone(UTC) if moment.tzinfo else moment).date()
    except (ValueError, OverflowError):
        return None
    return day if day.year in _YEARS else None


def _moment(text: str) -> datetime:
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        # With year 1 for a missing year, "5" or "Monday" is no date. Zone names count as UTC.
        return parser.parse(text, default=datetime.min, tzinfos=lambda _, offset: offset or 0)


def settle(days: Collection[Day], order: DateOrder | None, column: str) -> dict[Day, date | None]:
    readings = {name: {day: _as_date(day, name) for day in days} for name in ("dmy", "mdy")}
    if order:
        return readings[order]
    day_first, month_first = readings.values()
    only_day_first = any(day_first[day] and not month_first[day] for day in days)
    only_month_first = any(month_first[day] and not day_first[day] for day in days)
    if only_day_first == only_month_first and day_first != month_first:
        raise BiaslyError(
            f'The dates in "{column}" could have the day or the month first.\n'
            "Say which, with --date-order dmy or --date-order mdy."
        )
    return month_first if only_month_first else day_first


def _as_date(day: Day, order: str) -> date | None:
    if isinstance(day, date):
        return day
    first, second, year = day
    try:
        found = date(year, second, first) if order == "dmy" else date(year, first, second)
    except ValueError:
        return None
    return found if year in _YEARS else None
