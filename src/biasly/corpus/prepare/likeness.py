"""Whether two texts are the same, or nearly so by sentence BLEU."""

import re
from hashlib import blake2b

from sacrebleu.metrics.bleu import BLEU

NEAR = 0.8
_RUN = 5
_WORD = re.compile(r"\w+|[\u2600-\u27bf\U0001f000-\U0001faff]")
_BLEU = BLEU(lowercase=True, effective_order=True)


def digest(text: str) -> int:
    """It fits a signed 64-bit column. Stored corpora depend on it, and on `words_of`."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) >> 1


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def marks_of(words: list[str]) -> list[int]:
    """Only texts that share a mark are compared, which keeps the time in step with their number.

    An edit spares the first run of words or the last, and most spare the one that sorts first.
    """
    runs = [words[at : at + _RUN] for at in range(max(1, len(words) - _RUN + 1))]
    return [digest(run) for run in dict.fromkeys(map(" ".join, (runs[0], runs[-1], min(runs))))]


def sketch_of(text: str) -> str:
    """Four bits for each token: enough to compare by BLEU, and too few to recover the words."""
    return " ".join(f"{digest(token) % 16:x}" for token in _BLEU.tokenizer(text.lower()).split())


def is_near(text: str, earlier: str, limit: float = NEAR) -> bool:
    return round(_BLEU.sentence_score(text, [earlier]).score / 100, 6) >= limit
