"""Tokenises sentences, and packs them into windows."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from tokenizers import Tokenizer

from biasly.detect.folder import WindowShape


class Sentence(NamedTuple):
    start: int
    end: int
    tokens: tuple[int, ...]
    skipped: int = 0  # its tokens that are in earlier parts


Passage = tuple[Sentence, ...]


def tokens_of(passage: Passage) -> tuple[int, ...]:
    return tuple(chain.from_iterable(part.tokens for part in passage))


def tokenise(
    sentence: str, tokenizer: Tokenizer, shape: WindowShape
) -> list[tuple[int, tuple[int, ...]]]:
    """A sentence's tokens, after how many precede them. One too long for a window is in parts."""
    tokens = tuple(tokenizer.encode(sentence, add_special_tokens=False).ids)
    ending = () if shape.separator is None else (shape.separator,)
    size = shape.capacity if len(tokens) + len(ending) <= shape.capacity else shape.capacity // 3
    return [(at, tokens[at : at + size] + ending) for at in range(0, len(tokens), size)]


class Packer:
    """Fills windows with whole sentences. A short last one opens the next too, as context."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._window: list[Sentence] = []
        self._used = 0

    @property
    def open_window(self) -> Passage:
        return tuple(self._window)

    def add(self, sentences: Iterable[Sentence]) -> Iterator[Passage]:
        """The windows that these sentences complete."""
        for sentence in sentences:
            if self._used + len(sentence.tokens) > self._capacity:
                yield tuple(self._window)
                carried = len(self._window[-1].tokens)
                if carried <= min(self._capacity // 2, self._capacity - len(sentence.tokens)):
                    self._window, self._used = self._window[-1:], carried
                else:
                    self._window, self._used = [], 0
            self._window.append(sentence)
            self._used += len(sentence.tokens)

    def flush(self) -> list[Passage]:
        """The last window, if one is still open."""
        window, self._window, self._used = tuple(self._window), [], 0
        return [window] if window else []
