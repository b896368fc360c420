"""Masked-language modelling: guess the tokens that were hidden."""

from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor

from biasly.lab.config.experiment import TaskName
from biasly.lab.data.example import Example
from biasly.lab.tasks.base import Task

_CHOSEN, _MASKED, _RANDOMISED = 0.15, 0.8, 0.1


class MaskedWords(Task):
    """It has no labels, so all rows are of one class."""

    @classmethod
    def of(cls, name: TaskName, rows: Sequence[Example]) -> Self:
        return cls(name, ["text"])

    def kind(self, row: Example) -> int | None:
        return 0 if len(row.text.split()) >= 2 else None


def hide(
    input_ids: Tensor, eligible: Tensor, mask_id: int, vocabulary: int, random: torch.Generator
) -> tuple[Tensor, Tensor]:
    """The ids with some of them hidden, and which were chosen."""
    choice, fate = torch.rand(2, *input_ids.shape, generator=random)
    chosen = eligible & (choice < _CHOSEN)
    others = torch.randint(vocabulary, input_ids.shape, generator=random)
    hidden = torch.where(fate < _MASKED, mask_id, others)
    return torch.where(chosen & (fate < _MASKED + _RANDOMISED), hidden, input_ids), chosen
