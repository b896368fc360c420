"""WebVTT and SubRip captions, with a row for each cue.

webvtt-py reads a whole file at once and drops a broken cue silently, so it is given one at a time.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape

import webvtt

from biasly.errors import BiaslyError
from biasly.tables.exports.export import Entry, Export, LeftOut, message
from biasly.tables.formats import Format
from biasly.tables.read.reader import read_lines
from biasly.tables.schema import MAX_ROW_CHARACTERS, BadRow, row_too_long

# Wider than the formats allow, so that a mistyped cue is set aside and not taken for text.
_TIMING = re.compile(r"\d+:\d[\d:.,]*\s*(?:-->|[-–—=]+>\s*\d+:\d)|\S*\s*-->\s*\d+:\d")
_FRACTION = re.compile(r"(?<![\d:.,])(\d+:\d\d?:\d\d?)(?:[,:](\d{1,3})|(?![\d.]))")
_NOT_A_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
_POSITION = re.compile(r"\{\\[^{}]*\}")  # such as {\an8}, from SubStation Alpha
_TIMED_WORD = re.compile(r"<\d[\d:.]+><c>")
_LONE_BRACKET = re.compile(r"<(?![/A-Za-z]|\d+:\d)")
_BROKEN_TIMING = "the cue's times cannot be read.\nWrite them as: 00:01:02.500 --> 00:01:04.000"


@dataclass(slots=True)
class _Cue:
    line: int
    identifier: str | None
    timing: str
    lines: list[str] = field(default_factory=list)


class Captions(Export):
    @property
    def recognised(self) -> str:  # type: ignore[override]
        return "WebVTT captions" if self.format is Format.WEBVTT else "SubRip captions"

    def entries(self) -> Iterator[Entry]:
        is_rolling, last_line = False, None
        for cue in self._cues():
            if isinstance(cue, LeftOut):
                yield cue
                continue
            timing = _FRACTION.sub(lambda time: f"{time[1]}.{time[2] or 0}", cue.timing)
            if not (parsed := webvtt.from_string(f"WEBVTT\n\n{timing}\n").captions):
                yield BadRow(cue.line, _BROKEN_TIMING, "\n".join([cue.timing, *cue.lines]))
                continue
            caption = parsed[0]
            caption.lines = [_LONE_BRACKET.sub("&lt;", line) for line in cue.lines]
            shown = unescape(_POSITION.sub("", caption.text)).split("\n")
            lines = list(filter(None, map(str.strip, shown)))
            # YouTube's automatic captions time each word, and show each line again above the next.
            is_rolling = is_rolling or bool(_TIMED_WORD.search(caption.raw_text))
            if is_rolling and lines[:1] in ([last_line], []):
                del lines[:1]
                if not lines:
                    yield LeftOut("cues that only repeat the line before")
                    continue
            last_line = lines[-1] if lines else None
            fields = {
                "id": cue.identifier,
                "author": caption.voice and unescape(caption.voice),
                "start": caption.start,
                "end": caption.end,
                "text": " ".join(lines),  # a caption's lines break in the middle of a sentence
            }
            yield message(cue.line, fields)

    def _cues(self) -> Iterator[_Cue | LeftOut]:
        """A cue runs to the next one, since real files have blank lines both missing and spare."""
        cue = above = _Cue(0, None, "")
        follows_blank, may_be_id, is_comment, length = True, False, False, 0
        is_webvtt = self.format is Format.WEBVTT
        for number, line in enumerate(read_lines(self.path, self.options.encoding), start=1):
            line = line.strip().lstrip("\ufeff")
            if not line:
                is_comment = False
                may_be_id = may_be_id and cue.lines[-1].isdecimal()
            elif _TIMING.match(line):
                identifier = cue.lines.pop() if may_be_id else None
                yield LeftOut("lines above the first cue", len(cue.lines)) if cue is above else cue
                cue, may_be_id, is_comment, length = _Cue(number, identifier, line), False, False, 0
            elif is_comment or (is_webvtt and follows_blank and _NOT_A_CUE.match(line)):
                is_comment, may_be_id = True, False
                yield LeftOut("notes", line.startswith("NOTE"))
            else:
                cue.lines.append(line)
                is_number = line.isdecimal() and not is_webvtt
                may_be_id = is_number or (is_webvtt and follows_blank)
                if (length := length + len(line)) > MAX_ROW_CHARACTERS:
                    raise row_too_long(self.path, f"line {cue.line}")
            follows_blank = not line
        if cue is not above:
            yield cue
        elif cue.lines:
            raise BiaslyError(
                f"{self.path.name} has no cues, which begin like 00:01:02.500 --> 00:01:04.000.\n"
                "To read it as one text a line, add: --format txt"
            )
