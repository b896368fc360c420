"""Joins the spans of a text, and keeps its verdict in step with them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from biasly.detect.verdict import Scores, Span, Verdict, Words

_Labelled = TypeVar("_Labelled", Span, Verdict)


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
