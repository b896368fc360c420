"""The Biasly paper's tasks, on annotators' scores from 0 to 5."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from biasly.lab.config.experiment import TaskName
from biasly.lab.data.example import Example
from biasly.lab.tasks.base import Parents, Task, expected_severity
from biasly.lab.tasks.targets import Targets, Trust
from biasly.measures.votes import merge

CLASS_OF_SCORE = {
    "binary": [0, 0, 0, 1, 1, 1],
    "four dropped": [0, 0, 1, 2, 3, 3],
    "four merged": [0, 0, 1, 2, 3, 3],
    "six": [0, 1, 2, 3, 4, 5],
}
_NAMES = {
    "four dropped": list("1234"),
    "four merged": ["0-1", "2", "3", "4-5"],
    "six": list("012345"),
}
_FIRST_RACIST_SCORE = 3


class Ordinal(Task):
    @classmethod
    def from_rows(cls, name: TaskName, rows: Sequence[Example], labels: Parents) -> Self:
        is_any_bias = any(row.votes and row.voted_on == "hate" for row in rows)
        label = "hate" if is_any_bias else "racism"
        return cls(name, ["none", label] if name == "binary" else _NAMES[name], {label: None})

    def prepare(self, row: Example) -> Example | None:
        if self.class_index(row) is None:
            return None
        return replace(
            row, labels={**row.labels, **dict.fromkeys(self.labels, float(merge(row.votes).racist))}
        )

    def class_index(self, row: Example) -> int | None:
        score = merge(row.votes).rounded if row.votes else None
        if score is None or (self.name == "four dropped" and score in (0, 5)):
            return None
        return CLASS_OF_SCORE[self.name][score]

    def targets(self, rows: Sequence[Example], trusts: Sequence[Trust], hard: bool) -> Targets:
        rounded = super().targets(rows, trusts, hard)
        if hard:
            return rounded
        merged = [merge(row.votes) if row.votes else None for row in rows]
        shares = torch.tensor([votes.shares if votes else (0.0,) * 6 for votes in merged])
        return rounded._replace(
            classes=shares @ one_hot(torch.tensor(CLASS_OF_SCORE[self.name])).float(),
            class_weights=torch.tensor([votes.weight if votes else 0.0 for votes in merged]),
        )

    def scores(self, logits: Tensor) -> dict[str, Tensor]:
        q = self.class_log_probs(logits).exp()
        biased = q[:, CLASS_OF_SCORE[self.name][_FIRST_RACIST_SCORE] :].sum(dim=1)
        grades = {} if self.name == "binary" else expected_severity(q, int(self.name != "six"))
        return dict.fromkeys(self.labels, biased.clamp(max=1)) | grades
