"""The totals of a scan, and who hears of them as it goes."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from biasly.detect.verdict import Verdict


@dataclass(slots=True)
class Summary:
    text_columns: list[str]
    files: int
    total_rows: int
    file_notes: list[str]  # what was left out of the files, filled in or replaced
    bad_rows: int = 0
    bad_row_examples: list[str] = field(default_factory=list)
    rejected_file: Path | None = None
    resumed_rows: int = 0
    rows: int = 0  # scored so far
    flagged: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)

    def add(self, verdict: Verdict) -> None:
        self.rows += 1
        self.flagged += verdict.flagged
        self.labels.update(verdict.labels)
        self.notes.update(verdict.notes)


class Progress:
    """Hears how a scan is going. This one ignores it."""

    def reading(self, rows_read: int) -> None:
        """A file is being checked, before any scoring."""

    def scoring(self, summary: Summary) -> None:
        """Called before the first row and after each one."""
