"""The interface that training, evaluation and export use, whatever the task."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import one_hot

from biasly.detect.labels import Label
from biasly.lab.config.experiment import TaskName
from biasly.lab.data.example import Example
from biasly.lab.data.splits import Corpora, all_rows
from biasly.lab.tasks.losses import binary_cross_entropy, weighted_cross_entropy
from biasly.lab.tasks.targets import Targets, Trust

NONE = "none"  # the class of a row that has no label
Parents = Mapping[Label, Label | None]  # labels, each with its parent


class Predictions(NamedTuple):
    """One classification problem, with each row's true class and predicted probabilities."""

    name: str
    classes: Sequence[str]
    rows: NDArray[np.int64]  # indices into the rows of all the corpora
    truth: NDArray[np.int64]
    probabilities: NDArray[np.float32]  # [rows, classes]

    @property
    def predicted(self) -> Any:
        return self.probabilities.argmax(axis=1)


@dataclass(frozen=True)
class Task:
    """Unless a subclass says otherwise, a choice of one class for each row."""

    name: TaskName
    classes: Sequence[str] = ()
    labels: Parents = field(default_factory=dict)  # those that a trained model can score
    class_loss_share: ClassVar[float] = 1

    @classmethod
    def from_rows(cls, name: TaskName, rows: Sequence[Example], labels: Parents) -> Self:
        """The task for these training rows, and for the experiment's labels."""
        raise NotImplementedError

    @property
    def heads(self) -> list[str]:
        """The names of its scores."""
        return list(self.scores(torch.zeros(1, self.outputs)))

    @property
    def outputs(self) -> int:
        return 1 if self.name == "binary" else len(self.classes)

    def prepare(self, row: Example) -> Example | None:
        """The row as this task reads it, or None if it has no use for it."""
        return None if self.class_index(row) is None else row

    def class_index(self, row: Example) -> int | None:
        """The row's index in `classes`, or None if its class is unknown."""
        raise NotImplementedError

    def targets(self, rows: Sequence[Example], trusts: Sequence[Trust], hard: bool) -> Targets:
        indices = [self.class_index(row) for row in rows]
        classes = one_hot(
            torch.tensor([index or 0 for index in indices]), len(self.classes)
        ).float()
        no_labels = torch.zeros(len(rows), 0)
        known = torch.tensor([float(index is not None) for index in indices])
        return Targets(no_labels, no_labels, classes, known)

    def label_logits(self, logits: Tensor) -> Tensor:
        return logits[:, :0]

    def class_log_probs(self, logits: Tensor) -> Tensor:
        if self.outputs == 1:
            return log_sigmoid(torch.cat([-logits, logits], dim=1))
        return logits.log_softmax(dim=1)

    def loss(self, logits: Tensor, targets: Targets, focal: float = 0) -> Tensor:
        labels = binary_cross_entropy(
            self.label_logits(logits), targets.labels, targets.label_weights, focal
        )
        log_q = self.class_log_probs(logits)
        classes = weighted_cross_entropy(log_q, targets.classes, targets.class_weights, focal)
        return labels + self.class_loss_share * classes

    def scores(self, logits: Tensor) -> dict[str, Tensor]:
        """The outputs of an exported model, by name."""
        return {}

    def predictions(self, corpora: Corpora, logits: Tensor) -> Iterator[Predictions]:
        truth = np.array([self.class_index(row) for row in all_rows(corpora)])
        probabilities = self.class_log_probs(logits).exp().numpy()
        yield Predictions(self.name, self.classes, np.arange(len(truth)), truth, probabilities)


def primary_label(row: Example, labels: Parents) -> str | None:
    """The first of the labels that the row has, children first. None if it says nothing of any."""
    known = sorted(filter(row.labels.__contains__, labels), key=lambda label: not labels[label])
    return next(filter(row.has, known), NONE) if known else None


def expected_severity(q: Tensor, lowest: int = 0) -> dict[str, Tensor]:
    """The Biasly paper's expected score, and a confidence of one minus normalised entropy."""
    steps, log_q = q.shape[1], q.clamp(min=1e-12).log()
    return {
        "severity": (q * torch.arange(lowest, lowest + steps, dtype=q.dtype)).sum(dim=1),
        "confidence": (1 + (q * log_q).sum(dim=1) / math.log(steps)).clamp(0, 1),
    }


def log_sigmoid(logits: Tensor) -> Tensor:
    """A logsigmoid that exports. ONNX Runtime rounds a small sigmoid to 0, and has no softplus in
    double precision.
    """
    return torch.minimum(logits, torch.zeros_like(logits)) - (-logits.abs()).exp().log1p()
