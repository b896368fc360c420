"""The most severe comments of a scan, cut down to their worst passage."""

from bisect import insort
from dataclasses import dataclass, field

from biasly.detect.labels import FLAGGING_LABEL, LABELS
from biasly.scan.scanned import ScannedRow, ScannedSpan
from biasly.tables.cells import as_text
from biasly.tables.text_column import normalise_name

_ID_NAMES = ("id", "commentid", "messageid", "tweetid")
_CONTEXT, _MAX_LENGTH, _MAX_ID_LENGTH = 120, 600, 200  # characters

Segments = list[tuple[str, bool]]  # each run of text, and whether it is flagged


@dataclass(frozen=True, slots=True, order=True)
class Excerpt:
    rank: tuple[float, float]  # severity, then the hate score
    segments: Segments
    position: int = field(compare=False)
    id: str = field(compare=False)
    labels: list[str] = field(compare=False)


def keep_if_severe(top: list[Excerpt], row: ScannedRow, limit: int) -> None:
    """Update `top`, which holds at most `limit` excerpts with the most severe last."""
    rank = row.severity or 0, row.scores.get(FLAGGING_LABEL, 0)
    if not (limit and row.flagged and row.text) or (len(top) == limit and rank <= top[0].rank):
        return
    ids = (as_text(cell) for key, cell in row.cells.items() if normalise_name(key) in _ID_NAMES)
    row_id = next(ids, "")[:_MAX_ID_LENGTH]
    excerpt = Excerpt(rank, _segments(row.text, row.spans), row.position, row_id, row.labels)
    if excerpt not in top:  # a text that was posted again is shown once
        insort(top, excerpt)
        del top[:-limit]


def _gravity(span: ScannedSpan) -> float:
    """A span has no severity. Hate and toxicity together follow it better than hate alone."""
    return sum(span.scores.get(label, 0) for label, spec in LABELS.items() if not spec.parent)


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
