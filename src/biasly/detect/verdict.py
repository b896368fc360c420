"""What a check returns. Field names are the same in Python and in JSON."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal, get_args

Label = Literal["racism", "sexism", "hate", "toxicity"]
LABELS: tuple[Label, ...] = get_args(Label)
FLAGGING_LABELS: tuple[Label, ...] = ("racism", "sexism", "hate")


@dataclass(frozen=True, slots=True, eq=False)
class Scores(Mapping[str, float | None]):
    """The probability of each label, or None for one that the model does not score.

    Read it as `scores.hate` or as `scores["hate"]`.
    """

    racism: float | None = None
    sexism: float | None = None
    hate: float | None = None
    toxicity: float | None = None

    def __getitem__(self, label: str) -> float | None:
        if label not in LABELS:
            raise KeyError(label)
        score: float | None = getattr(self, label)
        return score

    def __iter__(self) -> Iterator[str]:
        return iter(LABELS)

    def __len__(self) -> int:
        return len(LABELS)

    def __hash__(self) -> int:
        return hash(tuple(self.values()))


@dataclass(frozen=True, slots=True)
class Words:
    """One word or several in a row."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Span:
    """One or more whole sentences that made their text flagged."""

    start: int  # code points into the caller's own string
    end: int
    labels: tuple[Label, ...]
    scores: Scores
    words: tuple[Words, ...] | None = None  # those that carry it. None if the model cannot say.
    groups: tuple[str, ...] | None = None  # whom it is aimed at, the likeliest first

    def to_dict(self) -> dict[str, Any]:
        return {
            "start": self.start,
            "end": self.end,
            "labels": list(self.labels),
            "scores": dict(self.scores),
            "words": None if self.words is None else list(map(asdict, self.words)),
            "groups": None if self.groups is None else list(self.groups),
        }


@dataclass(frozen=True, slots=True)
class Verdict:
    """What the model makes of one text."""

    flagged: bool  # racism, sexism or hate is set; toxicity alone never flags
    labels: tuple[Label, ...]
    scores: Scores
    severity: float | None  # 0 (harmless) to 5 (threats)
    confidence: float | None  # 0 to 1: how sure the model is of that severity
    spans: tuple[Span, ...]
    notes: tuple[str, ...]
    model: str

    def to_dict(self) -> dict[str, Any]:
        """The verdict as plain JSON types."""
        return {
            "flagged": self.flagged,
            "labels": list(self.labels),
            "scores": dict(self.scores),
            "severity": self.severity,
            "confidence": self.confidence,
            "spans": [span.to_dict() for span in self.spans],
            "notes": list(self.notes),
            "model": self.model,
        }
