"""The totals of a scan."""

from collections import Counter
from dataclasses import dataclass, field

from biasly.detect.verdict import Verdict


@dataclass(slots=True)
class Summary:
    text_column: str
    total_rows: int
    file_notes: list[str]  # what was left out of the file, filled in or replaced
    rows: int = 0  # scored so far
    flagged: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)

    def add(self, verdict: Verdict) -> None:
        self.rows += 1
        self.flagged += verdict.flagged
        self.labels.update(verdict.labels)
        self.notes.update(verdict.notes)
