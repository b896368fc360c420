"""Drops texts that nearly repeat an earlier one, by sentence BLEU."""

from collections import defaultdict, deque
from collections.abc import Sequence
from zlib import crc32

from sacrebleu.metrics.bleu import BLEU

# Texts of high BLEU share most of their runs of words, so very likely one of a few chosen by hash.
# Comparing only those keeps the time in step with the number of rows.
_RUN, _RUNS_KEPT, _TEXTS_FOR_A_RUN = 3, 4, 8


def distinct(texts: Sequence[str], limit: float) -> list[bool]:
    """For each text, whether it is under `limit`, from 0 to 1, against all that were kept."""
    bleu = BLEU(lowercase=True, effective_order=True)
    holders: dict[int, deque[str]] = defaultdict(lambda: deque(maxlen=_TEXTS_FOR_A_RUN))
    kept = []
    for text in texts:
        words = text.lower().split()
        runs = (" ".join(words[at : at + _RUN]) for at in range(max(1, len(words) - _RUN + 1)))
        marks = sorted({crc32(run.encode()) for run in runs})[:_RUNS_KEPT]
        earlier = {other for mark in marks for other in holders[mark]}
        scores = (round(bleu.sentence_score(text, [other]).score / 100, 6) for other in earlier)
        kept.append(all(score < limit for score in scores))
        for mark in marks if kept[-1] else ():
            holders[mark].append(text)
    return kept
