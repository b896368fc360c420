"""Finds the fewest sentences that explain a flagged window."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import compress, pairwise
from typing import TypeVar

from biasly.detect.batcher import Steps
from biasly.detect.verdict import Scores, Span, Verdict, Words
from biasly.detect.windows import Passage

Flags = Callable[[list[Passage]], Steps[list[bool]]]  # whether each passage is flagged
_Labelled = TypeVar("_Labelled", Span, Verdict)


def narrow(window: Passage, flags: Flags) -> Steps[list[Passage]]:
    """The sentences that are flagged alone or, if none is, a short run that is."""
    sentences: list[Passage] = [(sentence,) for sentence in window]
    if alone := list(compress(sentences, (yield from flags(sentences)))):
        return alone
    if pair := (yield from _first_flagged(pairwise(window), flags)):
        return [pair]
    # Halving steps keep the cost low for a window of many tiny sentences.
    step = max(1, len(window) // 2)
    while step:
        shorter = (window[step:], window[:-step]) if len(window) - step > 2 else ()
        if still_flagged := (yield from _first_flagged(shorter, flags)):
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


def including_spans(verdict: Verdict) -> Verdict:
    """The verdict with every label of its spans, and no lower score than any of them."""
    for span in verdict.spans:
        verdict = _including(verdict, span)
    return verdict


def _first_flagged(passages: Iterable[Passage], flags: Flags) -> Steps[Passage | None]:
    for passage in passages:
        if any((yield from flags([passage]))):
            return passage
    return None


def _including(whole: _Labelled, part: Span) -> _Labelled:
    highest = {
        label: None if score is None else max(score, part.scores[label] or 0.0)
        for label, score in whole.scores.items()
    }
    labels = tuple(label for label in highest if label in whole.labels + part.labels)
    return replace(whole, labels=labels, scores=Scores(**highest))


def _join(first: Span, second: Span) -> Span:
    joined = replace(_including(first, second), end=max(first.end, second.end))
    if first.words is None or second.words is None:
        return joined
    words: list[Words] = []
    for run in sorted(first.words + second.words, key=lambda run: run.start):
        earlier = words.pop() if words and run.start <= words[-1].end else run
        words.append(Words(earlier.start, max(earlier.end, run.end)))
    groups = dict.fromkeys((first.groups or ()) + (second.groups or ()))
    return replace(joined, words=tuple(words), groups=tuple(groups))
