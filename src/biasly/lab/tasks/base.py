"""What the loop, the figures and the export ask of a task."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import one_hot

from biasly.detect.labels import Label
from biasly.lab.config.experiment import TaskName
from biasly.lab.data.example import Example
from biasly.lab.data.splits import Corpora
from biasly.lab.tasks.losses import confidence_weighted, yes_or_no
from biasly.lab.tasks.targets import Targets, Trust


class Question(NamedTuple):
    """One choice among classes, with the truth and the model's answer for each row asked."""

    name: str
    classes: Sequence[str]
    rows: NDArray[np.int64]  # among those of all the corpora, in order
    truth: NDArray[np.int64]
    probabilities: NDArray[np.float32]  # [rows, classes]


@dataclass(frozen=True)
class Task:
    """As it stands, a choice of one class for each row."""

    name: TaskName
    classes: Sequence[str] = ()
    labels: Sequence[Label] = ()  # those that a trained model can score
    class_loss_share: ClassVar[float] = 1

    @property
    def outputs(self) -> int:
        return 1 if self.name == "binary" else len(self.classes)

    def admit(self, row: Example) -> Example | None:
        """The row as this task reads it, or None if it has no use for it."""
        return None if self.kind(row) is None else row

    def kind(self, row: Example) -> int | None:
        """Its place in `classes`."""
        raise NotImplementedError

    def targets(self, rows: Sequence[Example], trusts: Sequence[Trust], hard: bool) -> Targets:
        kinds = [self.kind(row) for row in rows]
        classes = one_hot(torch.tensor([kind or 0 for kind in kinds]), len(self.classes)).float()
        no_labels = torch.zeros(len(rows), 0)
        known = torch.tensor([float(kind is not None) for kind in kinds])
        return Targets(no_labels, no_labels, classes, known)

    def label_logits(self, raw: Tensor) -> Tensor:
        return raw[:, :0]

    def log_classes(self, raw: Tensor) -> Tensor:
        if self.outputs == 1:
            return log_sigmoid(torch.cat([-raw, raw], dim=1))
        return raw.log_softmax(dim=1)

    def loss(self, raw: Tensor, targets: Targets, focal: float = 0) -> Tensor:
        labels = yes_or_no(self.label_logits(raw), targets.labels, targets.label_weights, focal)
        log_q = self.log_classes(raw)
        classes = confidence_weighted(log_q, targets.classes, targets.class_weights, focal)
        return labels + self.class_loss_share * classes

    def scores(self, raw: Tensor) -> dict[str, Tensor]:
        """By the name of a model folder's head."""
        return {}

    def questions(self, corpora: Corpora, raw: Tensor) -> Iterator[Question]:
        truth = np.array([self.kind(row) for rows in corpora.values() for row in rows])
        probabilities = self.log_classes(raw).exp().numpy()
        yield Question(self.name, self.classes, np.arange(len(truth)), truth, probabilities)


def expected_severity(q: Tensor, lowest: int = 0) -> dict[str, Tensor]:
    """The Biasly paper's expected score, and its confidence: one minus the share of entropy."""
    steps, log_q = q.shape[1], q.clamp(min=1e-12).log()
    return {
        "severity": (q * torch.arange(lowest, lowest + steps, dtype=q.dtype)).sum(dim=1),
        "confidence": (1 + (q * log_q).sum(dim=1) / math.log(steps)).clamp(0, 1),
    }


def log_sigmoid(logits: Tensor) -> Tensor:
    """PyTorch's own exports as log(sigmoid), and ONNX Runtime rounds a small sigmoid to 0.

    Nor has it a softplus in double precision.
    """
    return torch.minimum(logits, torch.zeros_like(logits)) - (-logits.abs()).exp().log1p()
