"""How a verdict is stored in a row: one object in JSON, one column per field elsewhere."""

from dataclasses import replace

from biasly.detect.verdict import LABELS, Verdict
from biasly.tables import Column, Kind, Layout, Row
from biasly.tables.cells import as_json
from biasly.tables.model import Cell

OBJECT_KEY = "biasly"
FLAT_KINDS = {
    "biasly_flagged": Kind.BOOLEAN,
    "biasly_labels": Kind.TEXT,
    **{f"biasly_{label}": Kind.FLOAT for label in LABELS},
    "biasly_severity": Kind.FLOAT,
    "biasly_confidence": Kind.FLOAT,
    "biasly_spans": Kind.TEXT,
    "biasly_notes": Kind.TEXT,
    "biasly_model": Kind.TEXT,
}


class VerdictFields:
    """Adds verdicts to the rows of one table, in place of any from an earlier scan."""

    def __init__(self, source: Layout, *, nested: bool) -> None:
        self._nested = nested
        self.replaced_keys = [
            column.key
            for column in source.columns
            if column.header in FLAT_KINDS
            or (column.key == OBJECT_KEY and (nested or column.first_nested_at))
        ]
        kinds = {OBJECT_KEY: Kind.NESTED} if nested else FLAT_KINDS
        kept = [column for column in source.columns if column.key not in self.replaced_keys]
        added = [Column(key, key, kind, is_added=True) for key, kind in kinds.items()]
        self.layout = replace(source, columns=(*kept, *added))

    def add(self, row: Row, verdict: Verdict) -> None:
        for key in self.replaced_keys:
            row.cells.pop(key, None)
        row.cells.update({OBJECT_KEY: verdict.to_dict()} if self._nested else _flat(verdict))


def _flat(verdict: Verdict) -> dict[str, Cell]:
    return {
        "biasly_flagged": verdict.flagged,
        "biasly_labels": ",".join(verdict.labels),
        **{f"biasly_{label}": score for label, score in verdict.scores.items()},
        "biasly_severity": verdict.severity,
        "biasly_confidence": verdict.confidence,
        "biasly_spans": as_json([span.to_dict() for span in verdict.spans]),
        "biasly_notes": ",".join(verdict.notes),
        "biasly_model": verdict.model,
    }
