"""Takes flagged passages out of a text."""

from collections.abc import Iterable

from biasly.detect.verdict import Span

REPLACEMENT = "[removed]"


def redact(text: str, spans: Iterable[Span], replacement: str = REPLACEMENT) -> str:
    kept, position = [], 0
    for span in spans:
        kept.append(text[position : span.start])
        position = span.end
    return replacement.join([*kept, text[position:]])
