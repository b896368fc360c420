"""The Biasly paper's models A to C: a Transformer, with or without TIM layers."""

from collections.abc import Sequence
from typing import cast

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.functional import linear

from biasly.lab.config.models import TransformerConfig
from biasly.lab.models.encoders.base import MIN_BF16_WIDTH, Encoder
from biasly.lab.models.encoders.tim import TimLayer
from biasly.lab.models.encoders.vocabulary import MASK_ID, bpe_tokenizer

_ATTENTION_GAIN = 2.5


class TransformerEncoder(Encoder):
    is_transformer = True
    mask_id = MASK_ID

    def __init__(self, settings: TransformerConfig, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        self.width, self.gains_from_bf16 = settings.width, settings.width >= MIN_BF16_WIDTH
        self.tokens = nn.Embedding(tokenizer.get_vocab_size(), self.width)
        self.positions = nn.Embedding(settings.positions, self.width)
        nn.init.normal_(self.tokens.weight, std=self.width**-0.5)
        # They are learnt, but start so that neighbouring positions are alike.
        self.positions.weight.data = _sinusoids(settings.positions, self.width)
        self.norm, self.dropout = nn.LayerNorm(self.width), nn.Dropout()
        sizes = settings.width, settings.heads, settings.feed_forward
        self.stack = nn.ModuleList(
            TimLayer(*sizes, settings.mechanisms, settings.competition, settings.communication)
            if number in settings.tim_layers
            else TimLayer(*sizes)
            for number in range(1, settings.layers + 1)
        )
        self.token_bias = nn.Parameter(torch.zeros(tokenizer.get_vocab_size()))
        if 1 not in settings.tim_layers:
            self._init_local_attention(self.layers()[0])

    @torch.no_grad()
    def _init_local_attention(self, layer: TimLayer) -> None:
        """Start the heads on the tokens before and after, at -1, 1, -2, 2 and so on.

        From random weights, a small corpus is read many times before any head finds them.
        """
        size = self.width // layer.heads
        sinusoids = self.positions.weight[:, :size]
        self.tokens.weight[:, :size] = 0
        queries, keys, _ = layer.qkv.weight.view(3, layer.heads, size, self.width)
        for head, (query, key) in enumerate(zip(queries, keys, strict=True)):
            offset = (head // 2 + 1) * (1 if head % 2 else -1)
            shift = torch.linalg.pinv(sinusoids) @ sinusoids.roll(-offset, 0)
            query[:, :size] = _ATTENTION_GAIN * shift.T
            key[:, :size] = _ATTENTION_GAIN * torch.eye(size)

    @staticmethod
    def build_tokenizer(settings: TransformerConfig, texts: Sequence[str]) -> Tokenizer:
        return bpe_tokenizer(texts, settings.merges)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return self._states(input_ids, attention_mask)[-1][:, 0]

    def token_logits(self, input_ids: Tensor, attention_mask: Tensor, chosen: Tensor) -> Tensor:
        states = self._states(input_ids, attention_mask)[-1]
        return linear(states[chosen], self.tokens.weight, self.token_bias)

    def layers(self) -> Sequence[TimLayer]:
        return cast("Sequence[TimLayer]", self.stack)

    def token_weights(self, input_ids: Tensor) -> dict[str, Tensor]:
        states = self._states(input_ids, torch.ones_like(input_ids))
        return {
            f"layer {number + 1}, mechanism {mechanism + 1}": gate
            for number, layer in enumerate(self.layers())
            if layer.gate
            for mechanism, gate in enumerate(layer.gates(states[number])[0, :, :, 0].T)
        }

    def _states(self, input_ids: Tensor, attention_mask: Tensor) -> list[Tensor]:
        """What goes into each layer, and what comes out of the last."""
        position_ids = torch.arange(input_ids.shape[1], device=input_ids.device)
        states = [self.dropout(self.norm(self.tokens(input_ids) + self.positions(position_ids)))]
        padding = (attention_mask[:, None, None, :].to(states[0].dtype) - 1) * 1e4
        for layer in self.stack:
            states.append(layer(states[-1], padding))
        return states


def _sinusoids(positions: int, width: int) -> Tensor:
    """[positions, width]: sinusoids, as in Vaswani et al. (2017), the slowest as long as a text."""
    rates = float(positions) ** -(torch.arange(width) // 2 * 2 / width)
    angles = torch.arange(positions)[:, None] * rates + torch.arange(width) % 2 * torch.pi / 2
    return angles.sin() * float((2 / width) ** 0.5)
