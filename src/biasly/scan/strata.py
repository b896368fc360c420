"""The strata that a sample is drawn within, and the ids by which its rows record them."""

import hashlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from urllib.parse import quote

from biasly.detect.labels import FLAGGING_LABEL
from biasly.errors import BiaslyError
from biasly.measures.prevalence import StratumKey
from biasly.scan.scanned import ScannedRow, ScannedTable

# Stored samples are read against these strata. To change them, give new samples new kinds of id.
_SCORE_EDGES = (0.03, 0.1, 0.25, 0.5, 0.8)


class Design:
    """Each of the `limit` largest groups is sampled by itself, and the others together."""

    def __init__(self, scanned: ScannedTable, by: Sequence[str] = (), limit: int = 0) -> None:
        if not scanned.table.text_field:
            raise BiaslyError(
                f"{scanned.name} has no column that is plainly the text.\n"
                "Name it with --text-column. If it was dropped, scan again and keep it."
            )
        self.fields = list(dict.fromkeys(scanned.field(name, "--by") for name in by))
        sizes = Counter(map(self._values, scanned.rows() if by else ()))
        self._numbers = {values: n for n, (values, _) in enumerate(sizes.most_common(limit))}
        self.own_groups, self.pooled_groups = len(self._numbers), max(0, len(sizes) - limit)
        # A report weights the labels by the design, so it is in a cell that a labeller must keep.
        names = (quote(field.name, " ", errors="backslashreplace") for field in self.fields)
        self._suffix = "/".join(["", str(limit), *names]) if by else ""

    def group(self, row: ScannedRow) -> int:
        return self._numbers.get(self._values(row), -1)

    def row_id(self, row: ScannedRow) -> str:
        """The row's position and hash, in a form that no spreadsheet takes for a number."""
        content = "\0".join([row.text, *self._values(row)]).encode("utf-8", "backslashreplace")
        return f"r{row.position}-{hashlib.sha256(content).hexdigest()[:6]}{self._suffix}"

    def _values(self, row: ScannedRow) -> tuple[str, ...]:
        return tuple(map(row.value, self.fields))


def stratum_key(row: ScannedRow, designs: Sequence[Design] = ()) -> StratumKey | None:
    """The rows of a stratum had the same chance of being drawn by any of these designs.

    An empty text is in no stratum, since it needs no label.
    """
    if "empty" in row.notes:
        return None
    band = bisect_right(_SCORE_EDGES, row.scores.get(FLAGGING_LABEL, 0))
    return StratumKey(row.is_hate, band, tuple(design.group(row) for design in designs))
