"""Recurrent layers over word vectors, pooled by their final state or by attention."""

from collections.abc import Sequence

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from biasly.lab.config.models import RecurrentConfig
from biasly.lab.models.encoders.base import MIN_BF16_WIDTH
from biasly.lab.models.encoders.recurrent_layer import RecurrentLayer
from biasly.lab.models.encoders.words import WordEncoder


class RecurrentEncoder(WordEncoder):
    def __init__(self, settings: RecurrentConfig, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        self.width = settings.hidden * (1 + settings.bidirectional)
        self.gains_from_bf16 = settings.hidden >= MIN_BF16_WIDTH
        self.stack = nn.ModuleList(
            RecurrentLayer(settings.cell, inputs, settings.hidden, settings.bidirectional)
            for inputs in [self.vector_width] + [self.width] * (settings.layers - 1)
        )
        self.energy = nn.Linear(self.width, 1) if settings.attention else None

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        states, final, mask = self._run_layers(input_ids, attention_mask)
        return (self._attention(states, mask) * states).sum(1) if self.energy else final

    def layers(self) -> Sequence[nn.Module]:
        return [*self.stack, *([self.energy] if self.energy else [])]

    def token_weights(self, input_ids: Tensor) -> dict[str, Tensor]:
        states, _, mask = self._run_layers(input_ids, torch.ones_like(input_ids))
        return {"attention": self._attention(states, mask)[0, :, 0]} if self.energy else {}

    def _run_layers(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, ...]:
        states, mask = self.word_vectors(input_ids, attention_mask)
        for layer in self.stack:
            states, final = layer(states, mask)
        return states, final, mask

    def _attention(self, states: Tensor, mask: Tensor) -> Tensor:
        """[texts, words, 1], after Raffel and Ellis (2015)."""
        assert self.energy
        return torch.softmax(self.energy(states).tanh() + (mask[:, :, None] - 1) * 1e4, dim=1)
