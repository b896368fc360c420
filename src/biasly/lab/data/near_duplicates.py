"""Drops texts that nearly repeat an earlier one, by sentence BLEU."""

from collections import defaultdict, deque
from collections.abc import Sequence

from biasly.corpus.preprocess.similarity import is_near_duplicate, shingle_hashes, split_words

_TEXTS_FOR_A_MARK = 8


def distinct(texts: Sequence[str], limit: float) -> list[bool]:
    """For each text, whether it is under `limit`, from 0 to 1, against all that were kept."""
    holders: dict[int, deque[str]] = defaultdict(lambda: deque(maxlen=_TEXTS_FOR_A_MARK))
    kept = []
    for text in texts:
        marks = shingle_hashes(split_words(text))
        earlier = {other for mark in marks for other in holders[mark]}
        kept.append(not any(is_near_duplicate(text, other, limit) for other in earlier))
        for mark in marks if kept[-1] else ():
            holders[mark].append(text)
    return kept
