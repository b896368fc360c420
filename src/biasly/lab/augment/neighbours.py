"""Puts calm sentences beside a row, which keeps its labels.

Half are in the tidy style of the model-written accounts, which often set a scene before they quote
abuse. Without those, a model learns that any such sentence excuses what follows it.
"""

import re
from collections.abc import Iterable
from random import Random

from biasly.detect.sentences import split_sentences
from biasly.lab.augment.variants import fill_masks, is_calm, with_full_stop
from biasly.lab.data.example import Example

# Files of model-written rows that quote and reject nobody.
_EVERYDAY = {"dialect", "figurative", "hobbies", "names", "odd_words"}
# A sentence that reports speech, or denies something, may rightly change its neighbour's meaning.
_FRAMES = re.compile(
    r"\b(?:sa(?:y|ys|id|ying)|t(?:ell|old)|wr[io]te|call|shout|yell|comment|post|messag|quot|"
    r"claim|wrong|lie|not\b|never)|n't|[\":]",
    re.IGNORECASE,
)
_LENGTHS = range(12, 90)  # characters
_COUNTS = (1, 1, 1, 2, 2, 3)
_SHARE_RUN_ON = 0.12  # people often leave out the stop between two sentences


class Neighbours:
    def __init__(self, rows: Iterable[Example]) -> None:
        tidy: list[str] = []
        natural: list[str] = []
        for row in filter(is_calm, rows):
            if (file := row.tags.get("file")) in (*_EVERYDAY, "accounts"):
                own = [row.text[start:end] for start, end in split_sentences(row.text)]
                # Of an account, only the opening sets the scene.
                tidy += own if file in _EVERYDAY else own[:-1][:1]
            elif not file and "language" not in row.tags:
                natural.append(row.text)
        usable = (
            [one for one in pool if len(one) in _LENGTHS and not _FRAMES.search(one)]
            for pool in (tidy, natural)
        )
        self.pools = list(filter(None, usable))

    def around(self, text: str, random: Random) -> str:
        if not self.pools:
            return text
        drawn = (random.choice(random.choice(self.pools)) for _ in range(random.choice(_COUNTS)))
        parts = [fill_masks(sentence, random) for sentence in drawn]
        parts.insert(random.randint(0, len(parts)), text)
        is_run_on = random.random() < _SHARE_RUN_ON
        return " ".join(parts if is_run_on else map(with_full_stop, parts))
