"""Finds the fewest sentences that explain a flagged window."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import pairwise

from biasly.detect.labels import LABELS
from biasly.detect.verdict import Scores, Span, Words
from biasly.detect.windows import Passage


def explain(window: Passage, is_flagged: Callable[[Passage], bool]) -> list[Passage]:
    """The sentences that are flagged alone or, if none is, a short run that is."""
    if alone := [(sentence,) for sentence in window if is_flagged((sentence,))]:
        return list(alone)
    if pair := next(filter(is_flagged, pairwise(window)), None):
        return [pair]
    # Halving steps keep the cost low for a window of many tiny sentences.
    step = max(1, len(window) // 2)
    while step:
        shorter = (window[step:], window[:-step]) if len(window) - step > 2 else ()
        if still_flagged := next(filter(is_flagged, shorter), None):
            window = still_flagged
        else:
            step //= 2
    return [window]


def merge(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Sorted, with overlaps joined. Two windows can share a sentence."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            merged[-1] = _join(merged[-1], span)
        else:
            merged.append(span)
    return tuple(merged)


def _join(first: Span, second: Span) -> Span:
    highest = {
        label: max(score, second.scores[label] or 0.0)
        for label, score in first.scores.items()
        if score is not None
    }
    labels = tuple(label for label in LABELS if label in first.labels + second.labels)
    joined = Span(first.start, max(first.end, second.end), labels, Scores(**highest))
    if first.words is None or second.words is None:
        return joined
    words: list[Words] = []
    for run in sorted(first.words + second.words, key=lambda run: run.start):
        earlier = words.pop() if words and run.start <= words[-1].end else run
        words.append(Words(earlier.start, max(earlier.end, run.end)))
    groups = dict.fromkeys((first.groups or ()) + (second.groups or ()))
    return replace(joined, words=tuple(words), groups=tuple(groups))
