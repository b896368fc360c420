"""Adds to a span the words that carry it, and the groups that it is aimed at."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from tokenizers import Tokenizer

from biasly.detect.document import Document
from biasly.detect.folder import Explaining
from biasly.detect.labels import FLAGGING_LABEL
from biasly.detect.runtime import PassageScores
from biasly.detect.sentences import BLANKS, SPACES, UNSPACED, Offsets
from biasly.detect.verdict import Span, Words
from biasly.detect.windows import Passage

_PUNCTUATION = r"""!"'(),.:;?\[\]{}‘’“”„…«»¡¿،؛؟।"""
_GAP = f"{SPACES}{BLANKS}{UNSPACED}、。「」『』【】《》！（），：；？"
_EDGE = f"[^{_GAP}{_PUNCTUATION}]"
# Where a script has no spaces, each character stands for a word, and runs of them are joined.
_WORD = re.compile(f"[{UNSPACED}]|{_EDGE}(?:[^{_GAP}]*{_EDGE})?")

Weighted = tuple[Offsets, float]


def explained(
    span: Span,
    passage: Passage,
    scored: PassageScores,
    document: Document,
    tokenizer: Tokenizer,
    rules: Explaining,
) -> Span:
    text, weights = document.text, map(float, scored.tokens)
    words: list[Weighted] = []
    for (start, end), parts in groupby(passage, key=lambda part: (part.start, part.end)):
        offsets = tokenizer.encode(text[start:end], add_special_tokens=False).offsets
        read = [token for part in parts for token in offsets[part.skipped :][: len(part.tokens)]]
        words += _weigh_words(text, start, end, list(zip(read, weights, strict=False)))
    runs = _runs(words, rules.word_threshold, document)
    ranked = sorted(zip(scored.groups, rules.groups, strict=False), reverse=True)
    groups = (group for score, group in ranked if score >= rules.group_threshold)
    # The groups were learnt from hateful text alone, and would be guesses for any other.
    return replace(span, words=tuple(runs), groups=tuple(groups) * (FLAGGING_LABEL in span.labels))


def _weigh_words(text: str, start: int, end: int, tokens: Sequence[Weighted]) -> Iterator[Weighted]:
    """Each word of text[start:end], with the weight of its heaviest token."""
    weights = [0.0] * (end - start)
    for (first, last), weight in tokens:
        for at in range(first, last):
            weights[at] = max(weights[at], weight)
    for word in _WORD.finditer(text, start, end):
        yield word.span(), max(weights[word.start() - start : word.end() - start])


def _runs(words: Sequence[Weighted], threshold: float, document: Document) -> list[Words]:
    """Of the words that reach the threshold or, if none does, the heaviest.

    A run ends at markup or a never-counted term, which the model did not read.
    """
    cutoff = min(threshold, max((weight for _, weight in words), default=0))
    runs: list[Words] = []
    last_end = None
    for (start, end), weight in words:
        if is_marked := cutoff > 0 and weight >= cutoff:
            word = Words(*document.prose.locate(start, end))
            if (
                last_end
                and document.source[runs[-1].end : word.start] == document.text[last_end:start]
            ):
                word = Words(runs.pop().start, word.end)
            runs.append(word)
        last_end = end if is_marked else None
    return runs
