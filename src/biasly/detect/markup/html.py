"""HTML without its tags, code and quotations."""

import re
from collections import Counter
from html import unescape
from html.parser import HTMLParser
from itertools import pairwise
from typing import Literal

from biasly.detect.markup.prose import Marker, Prose

_SKIPPED_CLOSES = re.compile(r"</(blockquote|code|pre|script|style)\b", re.IGNORECASE | re.ASCII)
_BLOCKS = set(
    """address article aside blockquote br button caption dd details div dl dt figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol option p pre section summary table td th
    title tr ul""".split()
)
_GAPS = {"code", "img"}  # any other tag may lie inside a word
_ENTITY_OR_RUN = re.compile(r"(&#?\w{1,32};?)|&?[^&]*")
_LINE_BREAKS_AS_SPACES = str.maketrans("\r\n", "  ")

_Kind = Literal["text", "open", "close", "other"]


class _Outline(HTMLParser):
    """Where each part of a document starts."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.parts: list[tuple[int, _Kind, str]] = []
        self._line_starts = [0, *(found.end() for found in re.finditer("\n", html))]
        # The parser can raise on entities and marked sections, and only offsets are wanted of it.
        self.feed(html.replace("&", " ").replace("<![", "<! "))
        # What is left is never closed, and counts as text. close() would take quadratic time.
        self._note("text")

    def _note(self, kind: _Kind, tag: str = "") -> None:
        line, column = self.getpos()
        self.parts.append((self._line_starts[line - 1] + column, kind, tag))

    def handle_data(self, data: str) -> None:
        self._note("text")

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._note("open", tag)

    def handle_endtag(self, tag: str) -> None:
        self._note("close", tag)

    def handle_startendtag(self, tag: str, attrs: object) -> None:
        self._note("other", tag)

    def handle_comment(self, data: str) -> None:
        self._note("other")

    def handle_decl(self, decl: str) -> None:
        self._note("other")

    def handle_pi(self, data: str) -> None:
        self._note("other")


class HtmlReader:
    def __init__(self, source: str, prose: Prose, skips: bool = True) -> None:
        """Without `skips`, code and quotations are read like any other text."""
        self._source, self._prose = source, prose
        self._open: Counter[str] = Counter()  # the skipped elements, by tag
        # Someone who only names a tag never closes it, and what follows is still their text.
        self._last_closed = {
            tag[1].lower(): tag.start() for tag in _SKIPPED_CLOSES.finditer(source) if skips
        }

    def read(self, first: int, last: int) -> None:
        parts = [*_Outline(self._source[first:last]).parts, (last - first, "other", "")]
        for (start, kind, tag), (end, _, _) in pairwise(parts):
            if kind == "text":
                self._text(first + start, first + end)
            else:
                self._tag(kind, tag, first + start, first + end)

    def _text(self, start: int, end: int) -> None:
        for found in _ENTITY_OR_RUN.finditer(self._source, start, end):
            meaning = unescape(found[0]) if found[1] else found[0]
            self._prose.add(meaning.translate(_LINE_BREAKS_AS_SPACES), *found.span())

    def _tag(self, kind: str, tag: str, start: int, end: int) -> None:
        prose = self._prose
        prose.markers.append(Marker(start, end))
        prose.add("\n" if tag in _BLOCKS else " " if tag in _GAPS else "", start, end)
        skipped = "quotation" if tag == "blockquote" else "code"
        if kind == "open" and start < self._last_closed.get(tag, 0):
            self._open[tag] += 1
            prose.skipping[skipped] += 1
        elif kind == "close" and self._open[tag]:
            self._open[tag] -= 1
            prose.skipping[skipped] -= 1
