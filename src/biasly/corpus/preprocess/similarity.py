"""Hashes and sentence BLEU, for finding exact and near duplicates.

Stored corpora hold these hashes, so changing how one is computed needs a migration.
"""

import re
from hashlib import blake2b

from sacrebleu.metrics.bleu import BLEU

_SHINGLE_WORDS = 5
_WORD = re.compile(r"\w+|[\u2600-\u27bf\U0001f000-\U0001faff]")
_BLEU = BLEU(lowercase=True, effective_order=True)


def stable_hash(text: str) -> int:
    """A hash of 63 bits, which fits a database's signed 64-bit integer."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) >> 1


def split_words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def sentence_key(text: str) -> int:
    """Sentences that differ only in case or punctuation share a key."""
    return stable_hash(" ".join(split_words(text)) or text)


def shingle_hashes(words: list[str]) -> list[int]:
    """Hash the first, last and alphabetically first shingles. A small edit spares at least one.

    Only texts that share a hash are compared, which keeps deduplication linear in their number.
    """
    starts = range(max(1, len(words) - _SHINGLE_WORDS + 1))
    shingles = [words[start : start + _SHINGLE_WORDS] for start in starts]
    chosen = dict.fromkeys(map(" ".join, (shingles[0], shingles[-1], min(shingles))))
    return list(map(stable_hash, chosen))


def token_sketch(text: str) -> str:
    """Four bits for each token: enough to compare by BLEU, and too few to recover the words."""
    tokens = _BLEU.tokenizer(text.lower()).split()
    return " ".join(f"{stable_hash(token) % 16:x}" for token in tokens)


def is_near_duplicate(text: str, earlier: str, min_bleu: float = 0.8) -> bool:
    return round(_BLEU.sentence_score(text, [earlier]).score / 100, 6) >= min_bleu
