"""Recurrent layers over word vectors, read at their end or through attention."""

from collections.abc import Sequence

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from biasly.lab.config.models import Recurrent
from biasly.lab.models.encoders.base import HEAVY_WIDTH
from biasly.lab.models.encoders.recurrent_layer import RecurrentLayer
from biasly.lab.models.encoders.words import WordEncoder


class RecurrentEncoder(WordEncoder):
    def __init__(self, settings: Recurrent, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        self.width = settings.hidden * (1 + settings.bidirectional)
        self.is_heavy = settings.hidden >= HEAVY_WIDTH
        self.stack = nn.ModuleList(
            RecurrentLayer(settings.cell, inputs, settings.hidden, settings.bidirectional)
            for inputs in [self.vector_width] + [self.width] * (settings.layers - 1)
        )
        self.energy = nn.Linear(self.width, 1) if settings.attention else None

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        states, final, mask = self._read(input_ids, attention_mask)
        return (self._attention(states, mask) * states).sum(1) if self.energy else final

    def layers(self) -> Sequence[nn.Module]:
        return [*self.stack, *([self.energy] if self.energy else [])]

    def focus(self, input_ids: Tensor) -> dict[str, Tensor]:
        states, _, mask = self._read(input_ids, torch.ones_like(input_ids))
        return {"attention": self._attention(states, mask)[0, :, 0]} if self.energy else {}

    def _read(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        states, mask = self.word_vectors(input_ids, attention_mask)
        for layer in self.stack:
            states, final = layer(states, mask)
        return states, final, mask

    def _attention(self, states: Tensor, mask: Tensor) -> Tensor:
        """[texts, words, 1], after Raffel and Ellis (2015)."""
        assert self.energy
        return torch.softmax(self.energy(states).tanh() + (mask[:, :, None] - 1) * 1e4, dim=1)
