"""The product's task: four labels and a severity, from corpora that each give a few of them.

The last layer gives eight raw logits:

    0, 1   the target is a race, is a sex, given that the text is hateful
    2      hate
    3      toxicity
    4-7    severity 2, 3, 4 or 5, given that the text is hateful

Racism and sexism are hate times their target, so they never exceed it, and a corpus that
labels only hate still helps both. Severity 0 and 1 share what hate leaves, split by toxicity.
"""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from biasly.detect.labels import LABELS
from biasly.lab.config.experiment import TaskName
from biasly.lab.data.example import Example
from biasly.lab.data.splits import Corpora
from biasly.lab.tasks.base import Question, Task, expected_severity, log_sigmoid
from biasly.lab.tasks.multiclass import NONE, kind_of
from biasly.lab.tasks.targets import Targets, Trust

_SEVERITIES = 6


class Labels(Task):
    """Its `classes` serve only to balance and to colour rows."""

    class_loss_share = 0.5

    @classmethod
    def of(cls, name: TaskName, rows: Sequence[Example]) -> Self:
        return cls(name, [NONE, *LABELS], tuple(LABELS))

    @property
    def outputs(self) -> int:
        return 8

    def admit(self, row: Example) -> Example | None:
        return row  # a teacher may label it

    def kind(self, row: Example) -> int | None:
        return self.classes.index(kind) if (kind := kind_of(row)) else None

    def targets(self, rows: Sequence[Example], trusts: Sequence[Trust], hard: bool) -> Targets:
        labels = torch.tensor([[getattr(row, label) or 0.0 for label in LABELS] for row in rows])
        weights = [
            [trust.get(name, 1.0) * (getattr(row, name) is not None) for name in LABELS]
            for row, trust in zip(rows, trusts, strict=True)
        ]
        severities = torch.tensor([row.severity or (0,) * _SEVERITIES for row in rows]).float()
        confidences = torch.tensor([row.severity_weight if row.severity else 0.0 for row in rows])
        if hard:
            labels, confidences = (labels >= 0.5).float(), (confidences > 0).float()
            severities = one_hot(severities.argmax(dim=1), _SEVERITIES).float()
        return Targets(labels, torch.tensor(weights).float(), severities, confidences)

    def label_logits(self, raw: Tensor) -> Tensor:
        """[texts, 4]: racism, sexism, hate and toxicity."""
        target, hate = raw[:, :2], raw[:, 2:3]
        both = log_sigmoid(hate) + log_sigmoid(target)
        not_both = torch.logaddexp(log_sigmoid(-hate), log_sigmoid(hate) + log_sigmoid(-target))
        return torch.cat([both - not_both, raw[:, 2:4]], dim=1)

    def log_classes(self, raw: Tensor) -> Tensor:
        """[texts, 6]: the log probability of each severity."""
        # Some corpora grade their hateful rows alone, which must not count as more votes for hate.
        hate, toxicity = raw[:, 2:3].detach(), raw[:, 3:4].detach()
        harmless = log_sigmoid(-hate) + log_sigmoid(torch.cat([-toxicity, toxicity], dim=1))
        return torch.cat([harmless, log_sigmoid(hate) + raw[:, 4:].log_softmax(dim=1)], dim=1)

    def scores(self, raw: Tensor) -> dict[str, Tensor]:
        """`label_logits` and `log_classes` as probabilities, which take fewer steps in a graph."""
        race, sex, hate, toxicity = raw[:, :4].sigmoid().split(1, dim=1)
        harmless = (1 - hate) * torch.cat([1 - toxicity, toxicity], dim=1)
        q = torch.cat([harmless, hate * raw[:, 4:].softmax(dim=1)], dim=1)
        labels = zip(LABELS, (race * hate, sex * hate, hate, toxicity), strict=True)
        return {**{name: score.squeeze(1) for name, score in labels}, **expected_severity(q)}

    def questions(self, corpora: Corpora, raw: Tensor) -> Iterator[Question]:
        """One for each corpus and label that has both classes."""
        scores, first = self.label_logits(raw).sigmoid().numpy(), 0
        for name, rows in corpora.items():
            for column, label in enumerate(LABELS):
                shares = np.array([getattr(row, label) for row in rows], dtype=float)
                known = np.flatnonzero(~np.isnan(shares))
                truth, yes = (shares[known] >= 0.5).astype(int), scores[first + known, column]
                if 0 < truth.sum() < len(truth):
                    both = np.stack([1 - yes, yes], axis=1)
                    yield Question(f"{name}/{label}", [NONE, label], first + known, truth, both)
            first += len(rows)
