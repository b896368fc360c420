"""The date and time at the start of a WhatsApp message, as phones write them in any locale."""

import re
from collections.abc import Iterable
from datetime import date, time
from typing import Literal, NamedTuple

Order = Literal["dmy", "mdy", "ymd"]

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_NUMERIC = re.compile(
    r"(?<![\d:.])(\d{1,4})(?:([./-]) ?|[年년] ?)(\d\d?)"
    r"(?:\2 ?|[月월] ?)(\d{4}|\d\d?)(?![\d:])[.日일]?"
)
_NAMED = re.compile(
    rf"(?:(\d\d?)\.?[ -])?({'|'.join(_MONTHS)})[a-z]*\.?[ -](?:(\d\d?),? )?(\d{{2,4}})"
)
_TIME = re.compile(r"(?<!\d)(\d\d?)(?:[:.]| ?h ?)(\d\d)(?:[:.](\d\d))?(?!\d)")
# Words beside the time, without their dots and spaces.
_MORNING = set(
    "am vorm morgens fm ap dop de öö sa pg ص قظ πμ дп 上午 早上 清晨 凌晨 午前 오전".split()
)
_AFTERNOON = set(
    "pm nachm abends em ip odp du ös ch ptg م بظ μμ пп 下午 晚上 傍晚 午後 오후".split()
)
_MORNING |= {"inthemorning", "damanhã", "damadrugada", "सुबह", "पूर्वाह्न"}
_AFTERNOON |= {"intheafternoon", "intheevening", "datarde", "danoite", "शाम", "अपराह्न"}
_NOON, _NIGHT = {"mittags", "noon", "中午", "दोपहर"}, {"nachts", "atnight", "midnight", "रात"}
_FILLERS = {"", "t", "at", "à", "às", "alas", "ore", "um", "uhr", "om", "kl", "klo", "г", "в", "น"}
_MAX_WORD_LENGTH = 16
_YEARS = range(2009, 2060)  # from WhatsApp's first. Outside them, a year is another calendar's.
_BUDDHIST_ERA = 543


class Stamp(NamedTuple):
    numbers: tuple[int, int, int]
    orders: tuple[Order, ...]  # those that its spelling allows
    time: time | None  # None beside a word that may mean "in the evening"

    def day(self, order: Order) -> date | None:
        order = self.orders[0] if len(self.orders) == 1 else order
        year, month, day = (self.numbers[order.index(part)] for part in "ymd")
        year += 2000 if year < 100 else -_BUDDHIST_ERA if year > 2500 else 0
        try:
            return date(year, month, day) if year in _YEARS and order in self.orders else None
        except ValueError:
            return None

    def text(self, order: Order | None) -> str:
        """ISO 8601 or, if the order is unknown, the date's numbers as they stand."""
        day = self.day(order or "dmy") if order or len(self.orders) == 1 else None
        written = day.isoformat() if day else "{:02}/{:02}/{:02}".format(*self.numbers)
        return written if self.time is None else f"{written}{'T' if day else ' '}{self.time}"


def parse_stamp(written: str) -> Stamp | None:
    written = written.casefold()
    orders: tuple[Order, ...]
    if found := _NUMERIC.search(written):
        numbers = int(found[1]), int(found[3]), int(found[4])
        if len(found[1]) > 2 or not found[2]:
            orders = ("ymd",)
        else:  # no locale has both dots and the month first
            orders = ("dmy", "ymd") if found[2] == "." else ("dmy", "mdy", "ymd")
            orders = orders[:-1] if len(found[4]) > 2 else orders
    elif (found := _NAMED.search(written)) and (found[1] or found[3]):
        numbers = int(found[1] or found[3]), _MONTHS.index(found[2]) + 1, int(found[4])
        orders = ("dmy",)
    else:
        return None
    rest = f"{written[: found.start()]} {written[found.end() :]}"
    if not (clock := _TIME.search(rest)):
        return None
    word = re.sub(r"[\s.,،]", "", rest[: clock.start()] + rest[clock.end() :])
    hour, minute, second = int(clock[1]), int(clock[2]), int(clock[3] or 0)
    is_word = len(word) <= _MAX_WORD_LENGTH and not re.search(r"[\d:\"'()]", word)
    if not is_word or hour > 24 or max(minute, second) > 59:
        return None
    of_day = _hour_of_day(hour, word)
    return Stamp(numbers, orders, None if of_day is None else time(of_day, minute, second))


def _hour_of_day(hour: int, word: str) -> int | None:
    if hour > 12 or word in _FILLERS:
        return hour % 24
    word = word if word in _NIGHT else word.removeprefix("at")
    if word in _MORNING or (word in _NIGHT and hour % 12 < 6):
        return hour % 12
    if word in _NOON and hour == 11:
        return hour
    return hour % 12 + 12 if word in _AFTERNOON | _NOON | _NIGHT else None


def find_order(stamps: Iterable[Stamp]) -> Order | None:
    """The one order in which every date is real, or in which they run forward. None if unclear."""
    first: dict[Order, date] = {}
    last: dict[Order, date] = {}
    steps_back: dict[Order, int] = {"dmy": 0, "mdy": 0, "ymd": 0}  # of the orders still possible
    previous, differ = None, False
    for stamp in stamps:
        if stamp.numbers == previous:
            continue
        previous = stamp.numbers
        days = {order: day for order in steps_back if (day := stamp.day(order))}
        if not days:  # a typing error, or another calendar
            continue
        differ = differ or days.get("dmy") != days.get("mdy")
        steps_back = {o: steps_back[o] + (day < last.get(o, day)) for o, day in days.items()}
        first, last = days | first, days
    if not last:
        return None
    usual = [order for order in steps_back if order != "ymd"]
    # 24/03/12 and 24/03/13 are two days in a row far more often than one day in two years.
    spans = {order: abs(last[order] - first[order]) for order in steps_back}
    if "ymd" in spans and all(10 * spans["ymd"] < spans[order] for order in usual):
        return "ymd"
    forward = [order for order in usual if not steps_back[order]]
    possible = forward or usual
    return possible[0] if len(possible) == 1 or not differ else None
