"""A Transformer layer of independent mechanisms (Lamb et al. 2021).

With one mechanism and no competition, it is the ordinary post-norm layer.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, layer_norm, scaled_dot_product_attention

_GATE_INIT = 0.05


class GroupLinear(nn.ModuleList):
    """[..., mechanisms, inputs] to [..., mechanisms, outputs], each by its own weights."""

    def __init__(self, mechanisms: int, inputs: int, outputs: int) -> None:
        super().__init__(nn.Linear(inputs, outputs) for _ in range(mechanisms))

    def forward(self, x: Tensor) -> Tensor:
        parts = [linear(part) for linear, part in zip(self, x.unbind(-2), strict=True)]
        return torch.stack(parts, -2)


class GroupNorm(nn.Module):
    def __init__(self, mechanisms: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(mechanisms * width))
        self.bias = nn.Parameter(torch.zeros(mechanisms * width))

    def forward(self, x: Tensor) -> Tensor:
        return (layer_norm(x, x.shape[-1:]).flatten(-2) * self.weight + self.bias).view_as(x)


def _attend(projected: Tensor, heads: int, padding: Tensor | None = None) -> Tensor:
    """[groups, members, 3 * width] to [groups, members, width]."""
    query, key, value = projected.unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4).unbind()
    return scaled_dot_product_attention(query, key, value, padding).transpose(1, 2).flatten(2)


class TimLayer(nn.Module):
    def __init__(
        self,
        width: int,
        heads: int,
        feed_forward: int,
        mechanisms: int = 1,
        competition: bool = False,
        communication: bool = False,
    ) -> None:
        super().__init__()
        n, m = mechanisms, width // mechanisms
        self.mechanisms, self.heads = n, heads // n
        self.dropout = nn.Dropout()
        self.gate = GroupLinear(n, m, 1) if competition else None
        for weight in self.gate.parameters() if self.gate else ():
            nn.init.uniform_(weight, -_GATE_INIT, _GATE_INIT)
        # One attention block, which all the mechanisms share.
        self.qkv, self.out_proj = nn.Linear(m, 3 * m), nn.Linear(m, m)
        self.attention_norm = GroupNorm(n, m)
        self.linear1 = GroupLinear(n, m, feed_forward // n)
        self.linear2 = GroupLinear(n, feed_forward // n, m)
        self.feed_forward_norm = GroupNorm(n, m)
        self.communicates = communication
        if communication:
            self.communication_qkv = GroupLinear(n, m, 3 * m)
            self.communication_out = GroupLinear(n, m, m)
            self.communication_norm = GroupNorm(n, m)

    def gates(self, states: Tensor) -> Tensor:
        """[texts, tokens, mechanisms, 1]: how the mechanisms share each position."""
        assert self.gate
        shares: Tensor = self.gate(states.unflatten(2, (self.mechanisms, -1))).softmax(2)
        return shares

    def forward(self, states: Tensor, padding: Tensor) -> Tensor:
        """`states` is [texts, tokens, width], and `padding` is added to attention's scores."""
        x = states.unflatten(2, (self.mechanisms, -1))
        attended = [_attend(part, self.heads, padding) for part in self.qkv(x).unbind(2)]
        update = self.dropout(self.out_proj(torch.stack(attended, 2)))
        x = self.attention_norm(x + (self.gates(states) * update if self.gate else update))
        update = self.linear2(self.dropout(gelu(self.linear1(x))))
        x = self.feed_forward_norm(x + self.dropout(update))
        if self.communicates:  # among the mechanisms of one position
            messages = _attend(self.communication_qkv(x).flatten(0, 1), self.heads).view_as(x)
            x = self.communication_norm(x + self.dropout(self.communication_out(messages)))
        output: Tensor = x.flatten(2)
        return output
