"""The row that every corpus is read into, and the helpers that loaders share."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from biasly.detect.labels import Label
from biasly.measures.votes import Vote

Split = Literal["train", "dev", "test"]
_SPLIT_NAMES: dict[str, Split] = {"train": "train", "test": "test"}
_SPLIT_NAMES |= dict.fromkeys(("dev", "val", "valid", "validation", "trial"), "dev")

# How a hateful row's weight is spread over severities 0 to 5.
Severity = tuple[float, ...]
SEVERITIES: dict[str, Severity] = {
    "animosity": (0, 0, 1, 0, 0, 0),
    "derogation": (0, 0, 0, 1, 0, 0),
    "dehumanization": (0, 0, 0, 0, 1, 0),
    "threatening": (0, 0, 0, 0, 0, 1),
}


@dataclass(frozen=True, slots=True)
class Example:
    """A text and its annotations. Whatever its corpus does not annotate is absent, or None."""

    text: str
    split: Split
    labels: Mapping[Label, float] = field(default_factory=dict)  # shares of annotators, 0 to 1
    severity: Severity | None = None
    severity_weight: float = 1.0  # the paper's C: lower where the corpus is vaguer
    votes: tuple[Vote, ...] = ()  # on the Biasly paper's scale, 0 to 5
    voted_on: Literal["racism", "hate"] = "racism"
    groups: frozenset[str] | None = None  # whom it attacks, if it is hateful
    rationale: frozenset[int] | None = None  # indices into text.split() of the hateful words
    tags: Mapping[str, str] = field(default_factory=dict)  # for choosing and grouping rows

    def has(self, label: Label) -> bool | None:
        """Whether at least half of its annotators gave the label, or None if none was asked."""
        return self.labels[label] >= 0.5 if label in self.labels else None


def annotated(rows: Sequence[Example], label: Label) -> tuple[NDArray[Any], NDArray[Any]]:
    """The indices of the rows that are annotated for the label, and whether each has it."""
    known = [at for at, row in enumerate(rows) if label in row.labels]
    return np.array(known, int), np.array([rows[at].has(label) for at in known], bool)


def read_rows(path: Path | IO[bytes], **options: Any) -> list[dict[Any, str]]:
    """A delimited file's rows with every cell as text, so that "None" and "NA" survive."""
    table: pd.DataFrame = pd.read_csv(path, dtype=str, keep_default_na=False, **options)
    return table.to_dict("records")


def split_by_hash(text: str, *, with_test: bool) -> Split:
    """A sixteenth of the texts is for development and, `with_test`, another is for testing."""
    digit = hashlib.sha256(text.encode()).hexdigest()[0]
    if digit == "0" and with_test:
        return "test"
    return "dev" if digit == "1" else "train"


def split_small(text: str) -> Split:
    """For a small corpus: an eighth of the texts is for development, and another for testing."""
    digit = hashlib.sha256(text.encode()).hexdigest()[0]
    return "test" if digit in "02" else "dev" if digit in "13" else "train"


def named_split(name: str) -> Split:
    return _SPLIT_NAMES[name]
