"""Parses dates in the forms that exports use."""

import re
from collections.abc import Collection
from datetime import UTC, date, datetime
from typing import Literal

from dateutil import parser

from biasly.errors import BiaslyError
from biasly.tables.cells import as_text
from biasly.tables.schema import Cell

DateOrder = Literal["dmy", "mdy"]
# A date like 01/02/2024 stays as its three numbers until the whole column has shown its order.
Day = date | tuple[int, int, int]

_EPOCH = re.compile(r"(\d{9,10})(?:\d{3}){0,3}(?:\.\d*)?")  # seconds, down to nanoseconds
_EITHER_ORDER = re.compile(r"(\d\d?)[./-](\d\d?)[./-](\d{4}|\d\d)(?![\d./-])")
_YEARS = range(1970, 2101)
_MAX_LENGTH = 60


def parse_day(cell: Cell) -> Day | None:
    """A time that has a zone is converted to UTC first."""
    text = as_text(cell).strip()
    if len(text) > _MAX_LENGTH:
        return None
    if found := _EITHER_ORDER.match(text):
        year = int(found[3])
        return int(found[1]), int(found[2]), year + 2000 if year < 100 else year
    try:
        moment = _parse_datetime(text)
        day = (moment.astimezone(UTC) if moment.tzinfo else moment).date()
    except (ValueError, OverflowError):
        return None
    return day if day.year in _YEARS else None


def _parse_datetime(text: str) -> datetime:
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        # A missing year becomes 1, which rules out "5" and "Monday". Zone names count as UTC.
        return parser.parse(text, default=datetime.min, tzinfos=lambda _, offset: offset or 0)


def resolve_dates(days: Collection[Day], order: DateOrder | None, column: str) -> dict[Day, date]:
    """The days that are real dates, read in the one order that fits the column."""
    day_first, month_first = (
        {day: found for day in days if (found := _as_date(day, name))}
        for name in (order or "dmy", order or "mdy")
    )
    if day_first == month_first or day_first.keys() > month_first.keys():
        return day_first
    if month_first.keys() > day_first.keys():
        return month_first
    raise BiaslyError(
        f'The dates in "{column}" could have the day or the month first.\n'
        "Say which, with --date-order dmy or --date-order mdy."
    )


def _as_date(day: Day, order: str) -> date | None:
    if isinstance(day, date):
        return day
    first, second, year = day
    try:
        found = date(year, second, first) if order == "dmy" else date(year, first, second)
    except ValueError:
        return None
    return found if year in _YEARS else None
