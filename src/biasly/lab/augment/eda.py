"""Easy data augmentation (Wei and Zou 2019), with a word's nearest vectors for its synonyms."""

from functools import cache, lru_cache
from random import Random

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from biasly.lab.data.vectors import VectorFile

_WORDS, _NEAREST = 30_000, 3


class Thesaurus:
    def __init__(self, vectors: str) -> None:
        found = VectorFile(vectors).read(_WORDS)
        self._words, matrix = list(found), np.stack(list(found.values()))
        self._indices = {word: at for at, word in enumerate(self._words)}
        self._directions = matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(1e-9)
        self.synonyms = lru_cache(_WORDS)(self._nearest)

    def knows(self, word: str) -> bool:
        return word in self._indices and word not in ENGLISH_STOP_WORDS

    def _nearest(self, word: str) -> list[str]:
        order = np.argsort(-self._directions @ self._directions[self._indices[word]])
        return [self._words[at] for at in order[1 : _NEAREST + 1]] or [word]


_thesaurus = cache(Thesaurus)


def apply_eda(text: str, rate: float, vectors: str, random: Random) -> str:
    """Delete, swap, replace or add to about `rate` of the words."""
    words, thesaurus = text.split(), _thesaurus(vectors)
    edit = random.choice(["delete", "swap", "replace", "insert"])
    for _ in range(max(1, round(rate * len(words))) if len(words) > 1 else 0):
        here, there = random.randrange(len(words)), random.randrange(len(words))
        if edit == "delete" and len(words) > 1:
            del words[here]
        elif edit == "swap":
            words[here], words[there] = words[there], words[here]
        elif known := [at for at, word in enumerate(words) if thesaurus.knows(word.lower())]:
            here = random.choice(known)
            synonym = random.choice(thesaurus.synonyms(words[here].lower()))
            if edit == "replace":
                words[here] = synonym
            else:
                words.insert(there, synonym)
    return " ".join(words)
