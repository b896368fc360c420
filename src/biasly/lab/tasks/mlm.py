"""Masked-language modelling: predict the tokens that were masked."""

from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor

from biasly.lab.config.experiment import TaskName
from biasly.lab.data.example import Example
from biasly.lab.tasks.base import Parents, Task

_CHOSEN, _MASKED, _RANDOMISED = 0.15, 0.8, 0.1


class MaskedLanguageModelling(Task):
    """It has no labels, so all rows are of one class."""

    @classmethod
    def from_rows(cls, name: TaskName, rows: Sequence[Example], labels: Parents) -> Self:
        return cls(name, ["text"])

    def class_index(self, row: Example) -> int | None:
        return 0 if len(row.text.split()) >= 2 else None


def mask_tokens(
    input_ids: Tensor, eligible: Tensor, mask_id: int, vocab_size: int, random: torch.Generator
) -> tuple[Tensor, Tensor]:
    """The ids with some masked as BERT does it, and which positions are to be predicted."""
    choice, action = torch.rand(2, *input_ids.shape, generator=random)
    chosen = eligible & (choice < _CHOSEN)
    others = torch.randint(vocab_size, input_ids.shape, generator=random)
    masked = torch.where(action < _MASKED, mask_id, others)
    return torch.where(chosen & (action < _MASKED + _RANDOMISED), masked, input_ids), chosen
