"""One annotator's answer about one sentence."""

from collections.abc import Iterable
from typing import NamedTuple

from biasly.detect.labels import FLAGGING_LABEL, LABELS
from biasly.measures.votes import Vote

KIND_LABELS = [label for label, spec in LABELS.items() if spec.parent == FLAGGING_LABEL]
KINDS = [*KIND_LABELS, "other"]
FIRST_BIASED_SCORE = 2  # from this score on, a judgement names at least one kind of bias


class Judgement(NamedTuple):
    annotator: str
    vote: Vote
    kinds: str | None = None  # separated by spaces; None if the annotator was not asked
    made: float | None = None  # Unix time, if the labelling tool recorded it


def join_kinds(score: int, kinds: Iterable[str]) -> str:
    """Other tools may not insist on a kind, and a biased score without one counts as "other"."""
    if score < FIRST_BIASED_SCORE:
        return ""
    return " ".join(sorted({*kinds} & {*KINDS}, key=KINDS.index)) or "other"
