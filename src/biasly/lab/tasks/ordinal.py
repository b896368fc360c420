"""The Biasly paper's tasks, on annotators' scores from 0 to 5."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from biasly.detect.labels import Label
from biasly.lab.config.experiment import TaskName
from biasly.lab.data.example import Example
from biasly.lab.tasks.base import Task, expected_severity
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


class Graded(Task):
    @classmethod
    def of(cls, name: TaskName, rows: Sequence[Example]) -> Self:
        is_any_bias = any(row.votes and row.voted_on == "hate" for row in rows)
        label: Label = "hate" if is_any_bias else "racism"
        return cls(name, ["none", label] if name == "binary" else _NAMES[name], [label])

    def admit(self, row: Example) -> Example | None:
        if self.kind(row) is None:
            return None
        truth: dict[str, Any] = {self.labels[0]: float(merge(row.votes).racist)}
        return replace(row, **truth)

    def kind(self, row: Example) -> int | None:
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

    def scores(self, raw: Tensor) -> dict[str, Tensor]:
        q = self.log_classes(raw).exp()
        biased = q[:, CLASS_OF_SCORE[self.name][_FIRST_RACIST_SCORE] :].sum(dim=1)
        grades = {} if self.name == "binary" else expected_severity(q, int(self.name != "six"))
        return {self.labels[0]: biased.clamp(max=1), **grades}
