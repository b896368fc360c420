"""The most severe comments of a scan, cut down to their worst passage."""

from bisect import bisect_left, insort
from dataclasses import dataclass, field

from biasly.detect.labels import DEFAULT_FLAG_ON
from biasly.detect.markup import markup_of, read_prose
from biasly.scan.scanned import ScannedRow, ScannedSpan
from biasly.tables.cells import as_text
from biasly.tables.text_column import normalise_name

_ID_NAMES = ("id", "commentid", "messageid", "tweetid")
_CONTEXT, _MAX_LENGTH, _MAX_ID_LENGTH = 120, 600, 200  # characters

Segments = list[tuple[str, bool]]  # each run of text, and whether it is flagged


@dataclass(frozen=True, slots=True, order=True)
class Excerpt:
    rank: tuple[float, float]  # severity, then the higher of the hate and threat scores
    segments: Segments
    position: int = field(compare=False)
    id: str = field(compare=False)
    labels: list[str] = field(compare=False)


class Gravest:
    """The most severe flagged rows. Up to half of the places are kept for threats."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._of_any_kind: list[Excerpt] = []
        self._threats: list[Excerpt] = []

    def add(self, row: ScannedRow) -> None:
        _keep_if_severe(self._of_any_kind, row, self._limit)
        if row.is_threat:
            _keep_if_severe(self._threats, row, self._limit // 2)

    def excerpts(self) -> list[Excerpt]:
        """With the most severe first."""
        others = [excerpt for excerpt in self._of_any_kind[::-1] if excerpt not in self._threats]
        return sorted((self._threats + others)[: self._limit], reverse=True)


def _keep_if_severe(top: list[Excerpt], row: ScannedRow, limit: int) -> None:
    """Update `top`, which holds at most `limit` excerpts with the most severe last."""
    rank = row.severity or 0, max(row.scores.get(label, 0) for label in DEFAULT_FLAG_ON)
    if not (limit and row.flagged and row.text) or (len(top) == limit and rank <= top[0].rank):
        return
    ids = (as_text(cell) for key, cell in row.cells.items() if normalise_name(key) in _ID_NAMES)
    row_id = next(ids, "")[:_MAX_ID_LENGTH]
    excerpt = Excerpt(rank, _segments(*_without_markup(row)), row.position, row_id, row.labels)
    if excerpt not in top:  # a text that was posted again is shown once
        insort(top, excerpt)
        del top[:-limit]


def _without_markup(row: ScannedRow) -> tuple[str, list[ScannedSpan]]:
    """The words that were scored, with the spans moved to match."""
    if not (markup := markup_of(row.text)):
        return row.text, row.spans
    prose = read_prose(row.text, markup)
    text, spans = prose.text, []
    # A line break can stand for a whole block, so only the other characters are in source order.
    visible = [at for at, character in enumerate(text) if not character.isspace()]
    for span in row.spans:
        first, last = (
            bisect_left(visible, offset, key=lambda at: prose.locate(at, at + 1)[0])
            for offset in (span.start, span.end)
        )
        if first < last:
            start, end = visible[first], visible[last - 1] + 1
            spans.append(span._replace(start=start - visible[0], end=end - visible[0]))
    return text.strip(), spans


def _gravity(span: ScannedSpan) -> float:
    """A span has no severity. Hate, threat and toxicity together follow it better than any one."""
    return sum(span.scores.get(label, 0) for label in (*DEFAULT_FLAG_ON, "toxicity"))


def _segments(text: str, spans: list[ScannedSpan]) -> Segments:
    start, end = 0, len(text)
    if spans and len(text) > _MAX_LENGTH:
        gravest = max(spans, key=_gravity)
        start, end = max(0, gravest.start - _CONTEXT), gravest.end + _CONTEXT
    end = min(end, start + _MAX_LENGTH)
    segments, position = [("…" * bool(start), False)], start
    for span in spans:
        if (first := max(span.start, position)) < (last := min(span.end, end)):
            segments += [(text[position:first], False), (text[first:last], True)]
            position = last
    return [*segments, (text[position:end] + "…" * (end < len(text)), False)]
