"""What one annotator says of one sentence."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, get_args

from biasly.measures.votes import Vote

Kind = Literal["racism", "sexism", "other"]
KINDS: tuple[Kind, ...] = get_args(Kind)
FIRST_BIASED_SCORE = 2  # of the guideline's scale; from here an answer names a kind


class Answer(NamedTuple):
    annotator: str
    vote: Vote
    kinds: str | None = None  # parted by spaces; None where none was asked for
    made: float | None = None  # Unix time, if the tool that took the answer records it


def spelled_kinds(score: int, kinds: Iterable[str]) -> str:
    named = set(kinds) if score >= FIRST_BIASED_SCORE else set()
    return " ".join(kind for kind in KINDS if kind in named)
