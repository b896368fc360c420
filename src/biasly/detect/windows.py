"""Tokenises a text sentence by sentence, and packs the sentences into windows."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tokenizers import Tokenizer

from biasly.detect.sentences import split_sentences

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")


class Sentence(NamedTuple):
    start: int
    end: int
    tokens: tuple[int, ...]


Passage = tuple[Sentence, ...]


def tokenise(text: str, tokenizer: Tokenizer, room: int) -> Iterator[Sentence]:
    """Each sentence that has any tokens. One too long for a window comes in several parts."""
    for start, end in split_sentences(text):
        readable = _LONE_SURROGATE.sub("\ufffd", text[start:end])
        tokens = tuple(tokenizer.encode(readable, add_special_tokens=False).ids)
        size = room if len(tokens) <= room else room // 3
        for first in range(0, len(tokens), size):
            yield Sentence(start, end, tokens[first : first + size])


def pack(sentences: Iterable[Sentence], room: int) -> Iterator[Passage]:
    """Windows of whole sentences. A short last sentence opens the next one too, as context."""
    window: list[Sentence] = []
    used = 0
    for sentence in sentences:
        if used + len(sentence.tokens) > room:
            yield tuple(window)
            carried = len(window[-1].tokens)
            if carried <= min(room // 2, room - len(sentence.tokens)):
                window, used = window[-1:], carried
            else:
                window, used = [], 0
        window.append(sentence)
        used += len(sentence.tokens)
    if window:
        yield tuple(window)
