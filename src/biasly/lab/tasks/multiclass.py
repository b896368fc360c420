"""ERASeD's task: one class for each row, such as none, racism or sexism."""

from collections.abc import Sequence
from typing import Self

from torch import Tensor

from biasly.detect.labels import FLAGGING_LABEL
from biasly.lab.config.experiment import TaskName
from biasly.lab.data.example import Example
from biasly.lab.tasks.base import NONE, Parents, Task, primary_label


class Multiclass(Task):
    @classmethod
    def from_rows(cls, name: TaskName, rows: Sequence[Example], labels: Parents) -> Self:
        given = [label for label in labels if any(row.has(label) for row in rows)]
        # Hate is often rude too, so no unrelated label can be a class beside it.
        given = [label for label in given if FLAGGING_LABEL in (label, labels[label])] or given
        if name == "binary":
            given = [FLAGGING_LABEL] if FLAGGING_LABEL in given else given[:1]
        labels = {label: labels[label] for label in given}
        found = {primary_label(row, labels) for row in rows}
        return cls(name, [NONE, *(label for label in labels if label in found)], labels)

    def class_index(self, row: Example) -> int | None:
        primary = primary_label(row, self.labels)
        if primary is None or primary not in self.classes:
            return None
        # Unless the row has a child label, a blank could hide another class.
        is_settled = self.labels.get(primary) or all(
            label in row.labels or row.has(self.labels[label] or label) is False
            for label in self.classes[1:]
        )
        return self.classes.index(primary) if is_settled else None

    def scores(self, logits: Tensor) -> dict[str, Tensor]:
        """A label's score is the probability of its own class and its children's."""
        q, scores = self.class_log_probs(logits).exp(), {}
        for label in self.labels:
            if own := [
                at for at, name in enumerate(self.classes) if label in (name, self.labels.get(name))
            ]:
                scores[label] = q[:, own].sum(dim=1)
        return scores
