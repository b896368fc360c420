"""Takes flagged passages out of a text."""

from collections.abc import Sequence

from biasly.detect.markup import Markup, read_prose
from biasly.detect.verdict import Span

REPLACEMENT = "[removed]"


def redact(text: str, spans: Sequence[Span], replacement: str, markup: Markup) -> str:
    prose = read_prose(text, markup if spans else "none")
    kept, position = [], 0
    for span in spans:
        kept += [text[position : span.start], replacement]
        kept += [text[start:end] for start, end, _ in prose.unpaired_markers(span.start, span.end)]
        position = span.end
    return "".join([*kept, text[position:]])
