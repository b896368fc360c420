"""Parses dates in the forms that exports use."""

import re
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Literal

from dateutil import parser

from biasly.errors import BiaslyError
from biasly.tables.cells import as_text
from biasly.tables.schema import Cell

DateOrder = Literal["dmy", "mdy"]
# A date like 01/02/2024 stays as its three numbers, and the hours after its midnight, until the
# whole column has shown its order.
Hour = datetime | tuple[int, int, int, int]

_EPOCH = re.compile(r"(\d{9,10})(?:\d{3}){0,3}(?:\.\d*)?")  # seconds, down to nanoseconds
_EITHER_ORDER = re.compile(r"(\d\d?)[./-](\d\d?)[./-](\d{4}|\d\d)(?![\d./-])")
_TIME = re.compile(
    r"(\d\d?)[:.h](\d\d)(?:[:.][\d.]+)?\s*(?:([ap])\.?\s?m\.?)?\s*(?:UTC|GMT)?([+-]\d\d:?\d\d)?",
    re.IGNORECASE,
)
_YEARS = range(1970, 2101)
_MAX_LENGTH = 60


def parse_hour(cell: Cell) -> Hour | None:
    """A time that has a zone is converted to UTC first, and a date with no time is at midnight."""
    text = as_text(cell).strip()
    if len(text) > _MAX_LENGTH:
        return None
    if found := _EITHER_ORDER.match(text):
        year, hours = int(found[3]), _hours_after_midnight(text[found.end() :])
        return int(found[1]), int(found[2]), year + 2000 if year < 100 else year, hours
    try:
        hour = _hour_in_utc(_parse_datetime(text))
    except (ValueError, OverflowError):
        return None
    return hour if hour.year in _YEARS else None


@lru_cache(maxsize=4096)
def _hours_after_midnight(text: str) -> int:
    found = _TIME.search(text)
    if not found:
        return 0
    hour, minute, half, zone = found.groups("")
    try:
        moment = _parse_datetime(f"2000-01-02 {hour}:{minute}{half and half + 'm'}{zone}")
    except (ValueError, OverflowError):
        return 0
    return (_hour_in_utc(moment) - datetime(2000, 1, 2)) // timedelta(hours=1)


def _hour_in_utc(moment: datetime) -> datetime:
    in_utc = moment.astimezone(UTC) if moment.tzinfo else moment
    return in_utc.replace(minute=0, second=0, microsecond=0, tzinfo=None)


def _parse_datetime(text: str) -> datetime:
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        # A missing year becomes 1, which rules out "5" and "Monday". Zone names count as UTC.
        return parser.parse(text, default=datetime.min, tzinfos=lambda _, offset: offset or 0)


def resolve_dates(
    hours: Collection[Hour], order: DateOrder | None, column: str
) -> dict[Hour, datetime]:
    """Those that are real dates, read in the one order that fits the column."""
    day_first, month_first = (
        {hour: found for hour in hours if (found := _as_datetime(hour, name))}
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


def _as_datetime(hour: Hour, order: str) -> datetime | None:
    if isinstance(hour, datetime):
        return hour
    first, second, year, hours = hour
    try:
        day = datetime(year, second, first) if order == "dmy" else datetime(year, first, second)
    except ValueError:
        return None
    return day + timedelta(hours=hours) if year in _YEARS else None
