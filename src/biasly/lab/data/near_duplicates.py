"""Drops texts that nearly repeat an earlier one, by sentence BLEU."""

from collections import defaultdict, deque
from collections.abc import Sequence

from biasly.corpus.preprocess.similarity import is_near_duplicate, shingle_hashes, split_words

_TEXTS_PER_SHINGLE = 8


def keep_mask(texts: Sequence[str], limit: float) -> list[bool]:
    """Whether to keep each text: its BLEU against each one kept before is under `limit`."""
    texts_by_shingle: dict[int, deque[str]] = defaultdict(lambda: deque(maxlen=_TEXTS_PER_SHINGLE))
    kept = []
    for text in texts:
        hashes = shingle_hashes(split_words(text))
        earlier = {other for shingle in hashes for other in texts_by_shingle[shingle]}
        kept.append(not any(is_near_duplicate(text, other, limit) for other in earlier))
        for shingle in hashes if kept[-1] else ():
            texts_by_shingle[shingle].append(text)
    return kept
