"""The task `labels`: every label and a severity, from corpora that each give only a few.

The last layer gives one logit for each label, in the order of the table of labels, and then four
for the severities 2 to 5 of a hateful text. A child's logit is conditional on its parent, so its
probability is the product of the two. It can never exceed its parent's, and a corpus that labels
only the parent still helps it. Severities 0 and 1 share what hate leaves, split by toxicity.
"""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, one_hot, pad

from biasly.detect.folder import GRADES
from biasly.lab.config.experiment import TaskName
from biasly.lab.data.example import Example, annotated
from biasly.lab.data.splits import Corpora
from biasly.lab.tasks.base import (
    NONE,
    Parents,
    Predictions,
    Task,
    expected_severity,
    primary_label,
)
from biasly.lab.tasks.targets import Targets, Trust

SEVERITY_LABELS = ("hate", "toxicity")  # severity is built on these two
_SEVERITIES, _HATEFUL_SEVERITIES = 6, 4
_POOLING_TEMPERATURE = 0.7


class Multilabel(Task):
    """Its `classes` serve only to balance rows, and to colour them in plots."""

    class_loss_share = 0.5

    @classmethod
    def from_rows(cls, name: TaskName, rows: Sequence[Example], labels: Parents) -> Self:
        return cls(name, [NONE, *labels], labels)

    @property
    def outputs(self) -> int:
        return len(self.labels) + _HATEFUL_SEVERITIES

    def prepare(self, row: Example) -> Example | None:
        return row  # a teacher may label it

    def class_index(self, row: Example) -> int | None:
        return self.classes.index(label) if (label := primary_label(row, self.labels)) else None

    def targets(self, rows: Sequence[Example], trusts: Sequence[Trust], hard: bool) -> Targets:
        labels = torch.tensor(
            [[row.labels.get(name, 0) for name in self.labels] for row in rows]
        ).float()
        weights = [
            [trust.get(name, 1.0) * (name in row.labels) for name in self.labels]
            for row, trust in zip(rows, trusts, strict=True)
        ]
        severities = torch.tensor([row.severity or (0,) * _SEVERITIES for row in rows]).float()
        confidences = torch.tensor([row.severity_weight if row.severity else 0.0 for row in rows])
        if hard:
            labels, confidences = (labels >= 0.5).float(), (confidences > 0).float()
            severities = one_hot(severities.argmax(dim=1), _SEVERITIES).float()
        return Targets(labels, torch.tensor(weights).float(), severities, confidences)

    def label_logits(self, logits: Tensor) -> Tensor:
        """[texts, labels]: the logit of each label's unconditional probability."""
        names = list(self.labels)
        own = logits[:, : len(names)]
        parents = own[:, [names.index(parent or label) for label, parent in self.labels.items()]]
        has_parent = logsigmoid(parents)
        absent = torch.logaddexp(logsigmoid(-parents), has_parent + logsigmoid(-own))
        is_child = torch.tensor(list(map(bool, self.labels.values())), device=logits.device)
        return torch.where(is_child, has_parent + logsigmoid(own) - absent, own)

    def class_log_probs(self, logits: Tensor) -> Tensor:
        """[texts, 6]: the log probability of each severity."""
        # Some corpora grade their hateful rows alone, which must not count as more votes for hate.
        hate, toxicity = map(self._by_label(logits.detach()).__getitem__, SEVERITY_LABELS)
        harmless = logsigmoid(-hate) + logsigmoid(torch.cat([-toxicity, toxicity], dim=1))
        hateful = logsigmoid(hate) + logits[:, len(self.labels) :].log_softmax(dim=1)
        return torch.cat([harmless, hateful], dim=1)

    def pool(self, logits: Tensor, owners: Tensor) -> tuple[Tensor, Tensor]:
        """From sentences' logits to their texts', given the text that owns each sentence.

        A label without a parent takes its highest logit. A child's, and the severities, come from
        the sentences that score highest for the parent, and for hate. The second result is each
        sentence's share of the blame for hate, as [texts, sentences].
        """
        names, hate = list(self.labels), SEVERITY_LABELS[0]
        drivers = [names.index(parent or label) for label, parent in self.labels.items()]
        drivers += [names.index(hate)] * _HATEFUL_SEVERITIES
        is_root = [driver == column for column, driver in enumerate(drivers)]
        others = ~one_hot(owners).T.bool()[:, :, None]
        driving = logits.detach()[None, :, drivers].masked_fill(others, -torch.inf)
        weights = (driving / _POOLING_TEMPERATURE).softmax(dim=1)
        pooled = (weights * logits).sum(dim=1)
        # The value of a maximum with the gradient of a soft one, so that every sentence can learn.
        highest = pooled + (driving.amax(dim=1) - pooled.detach())
        chosen = torch.where(torch.tensor(is_root, device=logits.device), highest, pooled)
        return chosen, weights[:, :, names.index(hate)]

    def scores(self, logits: Tensor) -> dict[str, Tensor]:
        return dict(zip([*self.labels, *GRADES], self.score_table(logits).unbind(1), strict=True))

    def score_table(self, logits: Tensor) -> Tensor:
        """[texts, labels and grades], from probabilities, which take few operations in a graph."""
        names = list(self.labels)
        own = logits[:, : len(names)].sigmoid()
        hate, toxicity = (own.narrow(1, names.index(label), 1) for label in SEVERITY_LABELS)
        harmless = (1 - hate) * torch.cat([1 - toxicity, toxicity], dim=1)
        q = torch.cat([harmless, hate * logits[:, len(names) :].softmax(dim=1)], dim=1)
        grades = expected_severity(q)
        # A label with no parent is multiplied by the 1 that follows the labels.
        parents = [names.index(parent) if parent else len(names) for parent in self.labels.values()]
        given = pad(own, (0, 1), value=1).index_select(1, torch.tensor(parents, device=own.device))
        return torch.cat([own * given, *(grades[name][:, None] for name in GRADES)], dim=1)

    def predictions(self, corpora: Corpora, logits: Tensor) -> Iterator[Predictions]:
        """One binary problem for each corpus and label that has both classes."""
        scores, first = self.label_logits(logits).sigmoid().numpy(), 0
        for name, rows in corpora.items():
            for column, label in enumerate(self.labels):
                known, truth = annotated(rows, label)
                yes, truth = scores[first + known, column], truth.astype(int)
                if 0 < truth.sum() < len(truth):
                    both = np.stack([1 - yes, yes], axis=1)
                    yield Predictions(f"{name}/{label}", [NONE, label], first + known, truth, both)
            first += len(rows)

    def _by_label(self, outputs: Tensor) -> dict[str, Tensor]:
        return dict(zip(self.labels, outputs[:, : len(self.labels)].split(1, dim=1), strict=True))
