"""ERASeD's task: none, racism or sexism, or whichever kinds a table has."""

from collections.abc import Sequence
from typing import Self

from torch import Tensor

from biasly.detect.labels import LABELS, Label
from biasly.lab.config.experiment import TaskName
from biasly.lab.data.example import Example
from biasly.lab.tasks.base import Task

NONE = "none"


def kind_of(row: Example, labels: Sequence[Label] = tuple(LABELS)) -> str | None:
    """The first of `labels` that the row has."""
    known = {label: share for label in labels if (share := getattr(row, label)) is not None}
    return next((label for label in known if known[label] >= 0.5), NONE) if known else None


class Kinds(Task):
    @classmethod
    def of(cls, name: TaskName, rows: Sequence[Example]) -> Self:
        known = [label for label in LABELS if any(kind_of(row, [label]) == label for row in rows)]
        # Hate is often rude too, so toxicity is no class beside it.
        labels: list[Label] = [label for label in known if label != "toxicity"] or known
        if name == "binary":
            labels = ["hate"] if "hate" in labels else labels[:1]
        found = {kind_of(row, labels) for row in rows}
        return cls(name, [NONE, *(label for label in labels if label in found)], labels)

    def kind(self, row: Example) -> int | None:
        kind = kind_of(row, self.labels)
        is_settled = kind in ("racism", "sexism") or (kind == NONE and row.hate is not None)
        if not is_settled and any(getattr(row, label) is None for label in self.classes[1:]):
            return None  # the blank could hide another class
        return self.classes.index(kind) if kind in self.classes else None

    def scores(self, raw: Tensor) -> dict[str, Tensor]:
        none, *others = self.log_classes(raw).exp().unbind(1)
        scores = dict(zip(self.classes[1:], others, strict=True))
        return scores | ({"hate": 1 - none} if "hate" in self.labels else {})
