"""The row that every corpus is read into, and what loaders share."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from biasly.measures.votes import Vote

Split = Literal["train", "dev", "test"]

# How a hateful row's weight is spread over severities 0 to 5.
Severity = tuple[float, float, float, float, float, float]
ANIMOSITY: Severity = (0, 0, 1, 0, 0, 0)
DEROGATION: Severity = (0, 0, 0, 1, 0, 0)
DEHUMANISATION: Severity = (0, 0, 0, 0, 1, 0)
THREAT: Severity = (0, 0, 0, 0, 0, 1)


@dataclass(frozen=True, slots=True)
class Example:
    """A text with what its corpus says of it. None means that the corpus does not say."""

    text: str
    split: Split
    hate: float | None = None
    racism: float | None = None
    sexism: float | None = None
    toxicity: float | None = None
    severity: Severity | None = None
    severity_weight: float = 1.0  # the paper's C: lower where the corpus is vaguer
    votes: tuple[Vote, ...] = ()  # on the Biasly paper's scale, 0 to 5
    voted_on: Literal["racism", "hate"] = "racism"
    groups: frozenset[str] | None = None  # whom it attacks, if it is hateful
    rationale: frozenset[int] | None = None  # the places, in text.split(), of the words that do
    tags: Mapping[str, str] = field(default_factory=dict)  # for choosing and grouping rows


def read_rows(path: Path, **options: Any) -> list[dict[Any, str]]:
    """A delimited file's rows with every cell as text, so that "None" and "NA" survive."""
    table: pd.DataFrame = pd.read_csv(path, dtype=str, keep_default_na=False, **options)
    return table.to_dict("records")


def split_by_hash(text: str, *, with_test: bool) -> Split:
    """A sixteenth for development and, where a corpus has no test split, another for that."""
    digit = hashlib.sha256(text.encode()).hexdigest()[0]
    if digit == "0" and with_test:
        return "test"
    return "dev" if digit == "1" else "train"


def named_split(name: str) -> Split:
    splits: dict[str, Split] = {"train": "train", "dev": "dev", "test": "test"}
    return splits[{"val": "dev", "validation": "dev", "trial": "dev"}.get(name, name)]
