"""Adds to a span the words that carry it, and the groups that it is aimed at."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from tokenizers import Tokenizer

from biasly.detect.folder import Explaining
from biasly.detect.reader import TextReader
from biasly.detect.sentences import SPACES, Offsets
from biasly.detect.verdict import Span, Words
from biasly.detect.windows import Passage

_PUNCTUATION = r"""!"'(),.:;?\[\]{}‘’“”…"""
_WORD = re.compile(rf"[^{SPACES}{_PUNCTUATION}](?:[^{SPACES}]*[^{SPACES}{_PUNCTUATION}])?")

Weighed = tuple[Offsets, float]


def explained(
    span: Span, passage: Passage, reader: TextReader, tokenizer: Tokenizer, rules: Explaining
) -> Span:
    reading, text = reader.read(passage), reader.counted
    weights = map(float, reading.tokens)
    words: list[Weighed] = []
    for (start, end), parts in groupby(passage, key=lambda part: (part.start, part.end)):
        offsets = tokenizer.encode(text[start:end], add_special_tokens=False).offsets
        read = [place for part in parts for place in offsets[part.skipped :][: len(part.tokens)]]
        words += _weigh_words(text, start, end, list(zip(read, weights, strict=False)))
    runs = _runs(words, rules.word_threshold, reader)
    ranked = sorted(zip(reading.groups, rules.groups, strict=False), reverse=True)
    groups = (group for chance, group in ranked if chance >= rules.group_threshold)
    return replace(span, words=tuple(runs), groups=tuple(groups))


def _weigh_words(text: str, start: int, end: int, tokens: Sequence[Weighed]) -> Iterator[Weighed]:
    """Each word of text[start:end], with the weight of its heaviest token."""
    weights = [0.0] * (end - start)
    for (first, last), weight in tokens:
        for at in range(first, last):
            weights[at] = max(weights[at], weight)
    for word in _WORD.finditer(text, start, end):
        yield word.span(), max(weights[word.start() - start : word.end() - start])


def _runs(words: Sequence[Weighed], threshold: float, reader: TextReader) -> list[Words]:
    """Of the words that reach the threshold or, if none does, the heaviest.

    A run ends at markup or a never-counted term, which the model did not read.
    """
    bar = min(threshold, max((weight for _, weight in words), default=0))
    runs: list[Words] = []
    last_end = None
    for (start, end), weight in words:
        if is_marked := bar > 0 and weight >= bar:
            word = Words(*reader.prose.locate(start, end))
            if (
                last_end
                and reader.given[runs[-1].end : word.start] == reader.counted[last_end:start]
            ):
                word = Words(runs.pop().start, word.end)
            runs.append(word)
        last_end = end if is_marked else None
    return runs
