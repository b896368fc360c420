"""What a check returns. Field names are the same in Python and in JSON."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from biasly.detect.labels import LABELS, Label

_UNSCORED: Mapping[Label, None] = dict.fromkeys(LABELS)


class Scores(Mapping[Label, float | None]):
    """The probability of each label, or None for one that the model does not score.

    Read it as `scores.hate` or as `scores["hate"]`. A model's own labels follow Biasly's.
    """

    __slots__ = ("_by_label",)

    def __init__(self, /, **scores: float | None) -> None:
        self._by_label = {**_UNSCORED, **scores}

    def __getattr__(self, label: Label) -> float | None:
        if label.startswith("_") or label not in self._by_label:
            raise AttributeError(f"Scores has no label {label!r}.")
        return self._by_label[label]

    def __getitem__(self, label: Label) -> float | None:
        return self._by_label[label]

    def __iter__(self) -> Iterator[Label]:
        return iter(self._by_label)

    def __len__(self) -> int:
        return len(self._by_label)

    def __hash__(self) -> int:
        return hash(frozenset(self.items()))

    def __repr__(self) -> str:
        return f"Scores({', '.join(f'{label}={score}' for label, score in self.items())})"

    @classmethod
    def __get_pydantic_core_schema__(cls, _: type, schema_of: Any) -> Any:
        """So that pydantic, and with it FastAPI, can describe a verdict."""
        return schema_of(dict[Label, float | None])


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

    flagged: bool  # one of the labels in the Detector's `flag_on` is set
    labels: tuple[Label, ...]
    scores: Scores
    severity: float | None  # 0 (harmless) to 5 (threats)
    confidence: float | None  # 0 to 1: how sure the model is of that severity
    spans: tuple[Span, ...]
    notes: tuple[str, ...]
    model: str
    language: str | None = None  # an ISO 639-1 code, or None if the text is too short to tell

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
            "language": self.language,
        }
