"""Merges annotators' scores, weighted by their confidence, as the Biasly paper does."""

from collections.abc import Sequence
from math import floor
from typing import NamedTuple

SCORES = range(6)
CONFIDENCES = range(11)
RACIST_FROM = 2.5


class Vote(NamedTuple):
    score: int
    confidence: int


class Merged(NamedTuple):
    score: float  # the mean, weighted by confidence
    shares: tuple[float, ...]  # the soft target: each score's share of the total confidence
    weight: float  # the mean confidence, from 0 to 1

    @property
    def racist(self) -> bool:
        return self.score >= RACIST_FROM

    @property
    def rounded(self) -> int:
        """Halves round up, since Python's `round` would take 2.5, which is racist, down to 2."""
        return floor(self.score + 0.5)


def merge(votes: Sequence[Vote]) -> Merged:
    confidence = sum(vote.confidence for vote in votes)
    # If every confidence is zero, the votes count equally and the row's weight is zero.
    counts = [0] * len(SCORES)
    for vote in votes:
        counts[vote.score] += vote.confidence if confidence else 1
    total = sum(counts)
    return Merged(
        sum(score * count for score, count in enumerate(counts)) / total,
        tuple(count / total for count in counts),
        confidence / (CONFIDENCES[-1] * len(votes)),
    )
