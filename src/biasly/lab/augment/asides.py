"""Puts an everyday sentence beside a row, in the tidy style of the model-written accounts.

Those accounts often set a scene before they quote abuse. Without asides, a model learns that any
such sentence excuses what follows it.
"""

import re
from collections.abc import Iterable, Sequence
from random import Random

from biasly.detect.sentences import split_sentences
from biasly.lab.augment.variants import is_calm, with_full_stop
from biasly.lab.data.example import Example

# Files of model-written rows that quote and reject nobody.
_EVERYDAY = {"dialect", "figurative", "hobbies", "names", "odd_words"}
# A sentence that reports speech, or denies something, may rightly change its neighbour's meaning.
_FRAMES = re.compile(
    r"\b(?:sa(?:y|ys|id|ying)|t(?:ell|old)|wr[io]te|call|shout|yell|comment|post|messag|quot|"
    r"claim|wrong|lie|not\b|never)|n't|[\":]",
    re.IGNORECASE,
)
_LENGTHS = range(12, 66)  # characters
_SHARE_IN_FRONT = 0.7


def everyday_sentences(rows: Iterable[Example]) -> list[str]:
    sentences: list[str] = []
    for row in filter(is_calm, rows):
        if (file := row.tags.get("file")) in (*_EVERYDAY, "accounts"):
            own = [row.text[start:end] for start, end in split_sentences(row.text)]
            # Of an account, only the opening sets the scene.
            sentences += own if file in _EVERYDAY else own[:-1][:1]
    return [
        with_full_stop(one) for one in sentences if len(one) in _LENGTHS and not _FRAMES.search(one)
    ]


def with_aside(text: str, asides: Sequence[str], random: Random) -> str:
    aside = random.choice(asides)
    if random.random() < _SHARE_IN_FRONT:
        return f"{aside} {text}"
    return f"{with_full_stop(text)} {aside}"
