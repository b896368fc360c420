"""For a model that scores only whole windows: finds their worst sentences by scoring them again.

The paper's architectures and model folders of format 1 are of this kind.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import compress, pairwise

from biasly.detect.batcher import Steps
from biasly.detect.document import Document, Scored
from biasly.detect.folder import Rereading
from biasly.detect.labels import FLAGGING_LABEL
from biasly.detect.runtime import HeadScores, max_scores
from biasly.detect.thresholds import Thresholds
from biasly.detect.windows import Passage

Flags = Callable[[list[Passage]], Steps[list[bool]]]  # whether each passage is flagged


def reread(
    document: Document, window: Passage, scores: HeadScores, rule: Rereading, thresholds: Thresholds
) -> Steps[tuple[HeadScores, list[Scored]]]:
    """The window's scores and, if it is flagged, the fewest sentences that explain the flag."""

    def flags(passages: list[Passage]) -> Steps[list[bool]]:
        return [thresholds.flags(one.scores) for _, one in (yield from document.score(passages))]

    # Harmless neighbours can dilute a sentence, so a doubtful window is scored in parts.
    is_doubtful = rule.doubtful <= scores.get(FLAGGING_LABEL, -1) < rule.plain
    if is_doubtful and len(document.text) >= rule.long_text:
        alone = yield from document.score([(sentence,) for sentence in window])
        plain = (one.scores for _, one in alone if one.scores[FLAGGING_LABEL] >= rule.plain)
        scores = reduce(max_scores, plain, scores)
    if not thresholds.flags(scores):
        return scores, []
    return scores, (yield from document.score((yield from narrow(window, flags))))


def narrow(window: Passage, flags: Flags) -> Steps[list[Passage]]:
    """The sentences that are flagged alone or, if none is, a short run that is."""
    sentences: list[Passage] = [(sentence,) for sentence in window]
    if alone := list(compress(sentences, (yield from flags(sentences)))):
        return alone
    if pair := (yield from _first_flagged(pairwise(window), flags)):
        return [pair]
    # Halving steps keep the cost low for a window of many tiny sentences.
    step = max(1, len(window) // 2)
    while step:
        shorter = (window[step:], window[:-step]) if len(window) - step > 2 else ()
        if still_flagged := (yield from _first_flagged(shorter, flags)):
            window = still_flagged
        else:
            step //= 2
    return [window]


def _first_flagged(passages: Iterable[Passage], flags: Flags) -> Steps[Passage | None]:
    for passage in passages:
        if any((yield from flags([passage]))):
            return passage
    return None
