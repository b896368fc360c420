"""The totals of a scan, and the callbacks that follow its progress."""

from collections import Counter
from dataclasses import dataclass, field

from biasly.detect.verdict import Verdict
from biasly.tables.concat import ConcatTable


@dataclass(slots=True)
class Summary:
    source: ConcatTable
    file_notes: list[str]  # what was left out of the files, filled in or replaced
    bad_row_examples: list[str]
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
    """Callbacks for a scan's progress. These defaults do nothing."""

    def reading(self, rows_read: int) -> None:
        """Called while the files are checked, before any scoring."""

    def scoring(self, summary: Summary) -> None:
        """Called before the first row and after each one."""
