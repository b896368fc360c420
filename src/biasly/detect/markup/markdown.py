"""CommonMark without its syntax, code and quoted replies."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import pyromark

from biasly.detect.markup import MAX_MARKDOWN
from biasly.detect.markup.html import HtmlReader
from biasly.detect.markup.prose import Marker, Prose
from biasly.detect.sentences import without_lone_surrogates
from biasly.errors import BiaslyError

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
_SKIPPED = {"BlockQuote": "quotation", "CodeBlock": "code"}
_INLINE = {"Emphasis", "Strong", "Strikethrough", "Link", "Image"}
_GAPS = {"Code": " ", "SoftBreak": " ", "HardBreak": "\n", "Rule": "\n"}
# Reddit stores ">" as "&gt;", and escapes the entity that its editor writes for a blank line.
_QUOTED_LINE = re.compile(r"^ {0,3}(?:>|&gt;)[^\r\n]*", re.MULTILINE)
_ESCAPED_BLANK = re.compile(r"^&amp;(?:#x200B|nbsp);(?=[ \t]*\r?$)", re.MULTILINE | re.IGNORECASE)
_SPOILER = re.compile(r"^ {0,3}(?:>|&gt;)!(?=.*!(?:<|&lt;))", re.MULTILINE)  # which is no quotation
_FORUM_QUOTE = re.compile(r"\[quote(?:=[^\[\]\n]*)?\]|(\[/quote\])", re.IGNORECASE)


def read_markdown(source: str, prose: Prose) -> None:
    if len(source) > MAX_MARKDOWN:
        raise BiaslyError(
            f"A text of {len(source):,} characters is over the limit of {MAX_MARKDOWN:,} for "
            "Markdown.\nSplit it, or check it with no markup."
        )
    whole = without_lone_surrogates(source)
    for filler in (_ESCAPED_BLANK, _SPOILER):
        whole = filler.sub(lambda found: "\n" * len(found[0]), whole)
    # CommonMark would carry a quotation on into a reply typed on the very next line.
    source = _QUOTED_LINE.sub(lambda line: "\n" * len(line[0]), _without_forum_quotes(whole))
    if source != whole:
        prose.skipped.add("quotation")
    html = HtmlReader(source, prose)
    events = list(_events(source))
    opened: list[int] = []  # indices into events
    for index, (kind, content, start, end) in enumerate(events):
        if kind == "Text":
            prose.add(content, start, end)
        elif kind in _GAPS:
            prose.add(_GAPS[kind], start, end)
            if kind == "Code":
                prose.skipped.add("code")
        elif kind == "InlineHtml" or (kind, content) == ("Start", "HtmlBlock"):
            html.read(start, end)
        elif kind == "Start" and content in _INLINE:
            opened.append(index)
        elif kind == "End" and content in _INLINE:
            first_inside = opened.pop() + 1
            if first_inside < index:
                inner_start, inner_end = events[first_inside][2], events[index - 1][3]
                prose.markers += [
                    Marker(start, inner_start, inner_end),
                    Marker(inner_end, end, start),
                ]
        elif kind in ("Start", "End"):
            if content in _SKIPPED:
                prose.skipping[_SKIPPED[content]] += 1 if kind == "Start" else -1
            prose.add("\n", start, end)
    prose.markers.sort()


def _events(source: str) -> Iterator[tuple[str, Any, int, int]]:
    """Each event's kind, its text or its tag's name, and its range in code points."""
    starts_character = ((byte & 0xC0) != 0x80 for byte in source.encode())
    point_at_byte = list(accumulate(starts_character, initial=0))
    for event, span in pyromark.events_with_range(source, options=_OPTIONS):
        kind, content = (event, "") if isinstance(event, str) else next(iter(event.items()))
        name = next(iter(content)) if isinstance(content, dict) else content
        yield kind, name, point_at_byte[span["start"]], point_at_byte[span["end"]]


def _without_forum_quotes(source: str) -> str:
    """Discourse and phpBB quote a reply as [quote]...[/quote]. Blank lines take its place."""
    opened: list[int] = []
    quotes: list[tuple[int, int]] = []
    for tag in _FORUM_QUOTE.finditer(source):
        if not tag[1]:
            opened.append(tag.start())
        elif opened:
            start = opened.pop()
            while quotes and quotes[-1][0] > start:  # nested in this one
                quotes.pop()
            quotes.append((start, tag.end()))
    characters = list(source)
    for start, end in quotes:
        characters[start:end] = "\n" * (end - start)
    return "".join(characters)
