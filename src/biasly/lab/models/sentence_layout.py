"""Which sentence each token is in, and so which tokens it attends to.

In the lower layers a token sees only its own sentence, and positions start again with each one.
So a sentence's states there are the same whatever surrounds it. The upper layers see the other
sentences too, less the further away they are, which lets one reject or complete another.
"""

from typing import NamedTuple, Self

import torch
from torch import Tensor
from torch.nn.functional import pad

_UNSEEN = -1e4
_BIAS_PER_SENTENCE = -1.5


class SentenceLayout(NamedTuple):
    same: Tensor  # [texts, tokens, tokens]: 1 for two tokens of one sentence
    positions: Tensor  # [texts, tokens]: 0 for the opening token, and from 1 in each sentence
    own_bias: Tensor  # [texts, 1, tokens, tokens]: added to attention in the lower layers
    context_bias: Tensor  # and in the upper ones

    @classmethod
    def of(cls, ends: Tensor, mask: Tensor, scopes: Tensor | None = None) -> Self:
        """`ends` marks each sentence's last token. Tokens of two `scopes` never see each other."""
        index = torch.arange(ends.shape[1], device=ends.device)
        # The opening token is a sentence to itself. All attend to it, and it attends to no other.
        is_opening = (index == 0).float()
        sentence = pad(ends[:, :-1].float() + is_opening[:-1], (1, 0)).cumsum(1)
        distance = (sentence[:, :, None] - sentence[:, None, :]).abs()
        others = distance.clamp(max=1)
        same = 1 - others
        positions = (same * (index[:, None] >= index).float()).sum(2) - is_opening
        apart = is_opening[:, None] * others
        if scopes is not None:
            apart = torch.maximum(apart, (scopes[:, :, None] != scopes[:, None, :]).float())
        padding = _UNSEEN * (1 - mask[:, None, :].float())
        own, context = _UNSEEN * (1 - same), _BIAS_PER_SENTENCE * distance + _UNSEEN * apart
        biases = ((bias * (1 - is_opening) + padding)[:, None] for bias in (own, context))
        return cls(same, positions.long(), *biases)

    def sums(self, values: Tensor) -> tuple[Tensor, Tensor]:
        """For each token, the sum of `values` over its sentence, and that sentence's length."""
        # A matrix product, since ONNX Runtime's sum runs in another order for a batch.
        return self.same.to(values.dtype) @ values, self.same.sum(2, keepdim=True)
