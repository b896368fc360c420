"""A chat that WhatsApp exported as text, on iOS or Android.

[12/03/24, 9:14:40 PM] Name: Text       iOS
12/03/2024, 21:14 - Name: Text          Android
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from biasly.errors import BiaslyError
from biasly.tables.exports.export import NOTICES, Entry, Export, LeftOut, message
from biasly.tables.exports.whatsapp_dates import Stamp, find_order, parse_stamp
from biasly.tables.read.reader import read_lines
from biasly.tables.schema import MAX_ROW_CHARACTERS, ReadOptions, row_too_long
from biasly.tables.spool import InputFile

_LEFT_TO_RIGHT = "\u200e"
_MARKS = "\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"
_TIDY = str.maketrans("\u00a0\u202f", "  ", _MARKS)
_STYLES = (
    re.compile(rf"[{_MARKS} ]*\[([^\[\]]{{9,50}})\]:?\s?"),
    re.compile(r"([^\[].{8,50}?)\s[-–](?:\s|$)"),
    re.compile(r"([^\[].{8,50}?\d[:.]\d\d[:.]\d\d\D{0,8}?): "),  # iOS, before 2018
)
# Quotation marks show a notice, as in: Jo changed the subject to "Plans: May"
_AUTHOR = re.compile(r'((?:[^:"“„«]|:(?!\s)|["“„«][^:"“”«»]*["”“»]){1,100}?)\s?[:：](?:\s|$)')
_LIKE_A_HEADER = re.compile(r".{0,12}\d.{0,40}\d[:.]\d\d.{0,16}(\]|\s[-–])\s.{1,60}:\s")
_IOS_NOTICE = re.compile(
    r"end-to-end|^You (?:\w+ed|left|were)\b|ed you$|message was deleted|(?:oice|ideo) call"
)
_NAMED_AS_A_CHAT = re.compile(r"whatsapp|^_chat\b", re.IGNORECASE)
_LINES_SEARCHED = 60


class _Header(NamedTuple):
    style: re.Pattern[str]
    stamp: Stamp
    author: str | None
    text: str
    is_marked: bool  # iOS puts an invisible mark before the words that it wrote itself


def _parse_header(line: str, styles: tuple[re.Pattern[str], ...] = _STYLES) -> _Header | None:
    for style in styles:
        if (found := style.match(line)) and (stamp := parse_stamp(found[1].translate(_TIDY))):
            rest = line[found.end() :]
            if not (author := _AUTHOR.match(rest)):
                return _Header(style, stamp, None, rest, False)
            text = rest[author.end() :]
            # A line about an attachment begins with the mark too, and so may right-to-left text.
            is_marked = text[:1] == _LEFT_TO_RIGHT and not set(found[0]) & set(_MARKS)
            is_marked = is_marked and style is not _STYLES[1]
            return _Header(style, stamp, author[1].translate(_TIDY).strip(), text, is_marked)
    return None


def is_chat(name: str, start: str) -> bool:
    """Whether a text file that starts so is a chat, and not a log or a list with a quotation."""
    lines = _first_lines(start)
    parsed = list(map(_parse_header, lines))
    headers = list(filter(None, parsed))
    if not headers or _NAMED_AS_A_CHAT.search(name):
        return bool(headers)
    opens_with_one = parsed[0] and (len(headers) > 1 or len(lines) < 10)
    is_regular = opens_with_one or 2 * len(headers) >= len(lines) > 2
    authored = sum(header.author is not None for header in headers)
    return bool(is_regular) and (3 * authored >= len(headers) or "WhatsApp" in headers[0].text)


def resembles_chat(name: str, start: str) -> bool:
    """Whether a file that `is_chat` turned down may be one, with dates in an unknown form."""
    lines = _first_lines(start)
    lookalikes = sum(bool(_LIKE_A_HEADER.match(line)) for line in lines)
    return bool(_NAMED_AS_A_CHAT.search(name)) or 3 * lookalikes > len(lines)


def _first_lines(start: str) -> list[str]:
    return list(filter(str.strip, start.split("\n")))[:_LINES_SEARCHED]


class WhatsApp(Export):
    recognised = "a WhatsApp chat"

    def __init__(self, path: InputFile, options: ReadOptions) -> None:
        super().__init__(path, options)
        if not (first := next(filter(None, map(_parse_header, self._lines())), None)):
            raise BiaslyError(
                f"No line of {path.name} begins like a WhatsApp message, with a date and a time.\n"
                "To read it as one text a line, give: --format txt"
            )
        self._styles = (first.style,)  # a line in another style was pasted into a message
        self._order = find_order(header.stamp for header in self._headers())
        # iOS signs a group's notices with the group's name, and the first line is one of them.
        self._first = first
        self._is_group = first.is_marked and all(
            header.is_marked for header in self._headers() if header.author == first.author
        )
        if self._order is None:
            self.note(
                "Its dates could be read in more than one way, so their numbers are as written. "
                "Give a report --date-order."
            )

    def entries(self) -> Iterator[Entry]:
        header, start, length = None, 0, 0
        lines: list[str] = []
        lookalikes = first_lookalike = 0
        for number, line in enumerate(self._lines(), start=1):
            if following := _parse_header(line, self._styles):
                yield self._entry(header, lines, start)
                header, start, length, lines = following, number, 0, [following.text]
                continue
            lines.append(line)
            if (length := length + len(line) + 1) > MAX_ROW_CHARACTERS:
                raise row_too_long(self.path, f"line {start}")
            if _LIKE_A_HEADER.match(line):
                lookalikes, first_lookalike = lookalikes + 1, first_lookalike or number
        yield self._entry(header, lines, start)
        if lookalikes:
            self.note(
                "Lines that begin with a date in another form, kept in the message above them: "
                f"{lookalikes:,}. The first is line {first_lookalike}."
            )

    def _lines(self) -> Iterator[str]:
        return (line.rstrip("\r\n") for line in read_lines(self.path, self.options.encoding))

    def _headers(self) -> Iterator[_Header]:
        return filter(None, (_parse_header(line, self._styles) for line in self._lines()))

    def _is_notice(self, header: _Header, text: str) -> bool:
        if header.author is None:
            return True
        # The mark is not enough, since some keyboards put it before what a person types.
        is_signed = header == self._first or (
            self._is_group and header.author == self._first.author
        )
        names_author = header.author.strip("~ ") in text.translate(_TIDY)
        return header.is_marked and (is_signed or names_author or bool(_IOS_NOTICE.search(text)))

    def _entry(self, header: _Header | None, lines: list[str], line: int) -> Entry:
        text = "\n".join(lines).strip(f"{_MARKS} \t\n")
        if header is None:
            return LeftOut("lines above the first message", len(list(filter(str.strip, lines))))
        if "\n" not in text and self._is_notice(header, text):
            return LeftOut(NOTICES)
        if header.stamp.time is None:
            self.note("A word beside some times is unknown, so those rows have only their day.")
        date = header.stamp.text(self._order)
        return message(line, {"author": header.author, "date": date, "text": text})
