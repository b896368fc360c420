"""One recurrent layer that padding does not disturb, and that exports at any length."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

_CELLS: dict[str, Any] = {"lstm": nn.LSTM, "gru": nn.GRU, "rnn": nn.RNN}
_ONNX_GATE_ORDER = {"lstm": [0, 3, 1, 2], "gru": [1, 0, 2], "rnn": [0]}


def _gather(states: Tensor, positions: Tensor) -> Tensor:
    return states.gather(1, positions[:, :, None].expand(-1, -1, states.shape[2]))


class RecurrentLayer(nn.Module):
    def __init__(self, cell: str, inputs: int, hidden: int, bidirectional: bool) -> None:
        super().__init__()
        self.cell, self.hidden = cell, hidden
        rnn = partial(_CELLS[cell], inputs, hidden, batch_first=True)
        self.forward_rnn, self.backward_rnn = rnn(), rnn() if bidirectional else None
        self.width = hidden * (1 + bidirectional)

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Every state, [texts, tokens, width], and each direction's last, [texts, width]."""
        last = (mask.sum(1, keepdim=True) - 1).clamp(min=0)
        states = self._run(self.forward_rnn, x)
        final = _gather(states, last)[:, 0]
        if self.backward_rnn is None:
            return states, final
        # Each text is reversed within its own length, so that the padding still comes last.
        mirrored = (last - torch.arange(x.shape[1], device=x.device)).clamp(min=0)
        back = _gather(self._run(self.backward_rnn, _gather(x, mirrored)), mirrored)
        return torch.cat([states, back], 2), torch.cat([final, back[:, 0]], 1)

    def _run(self, network: nn.RNNBase, x: Tensor) -> Tensor:
        if not torch.onnx.is_in_onnx_export():
            states: Tensor = network(x)[0]
            return states
        # The exporter would unroll the loop to the length of its example.
        order = _ONNX_GATE_ORDER[self.cell]
        input_weights, hidden_weights, *biases = (
            torch.cat([weight.chunk(len(order))[gate] for gate in order])[None]
            for weight in network.parameters()
        )
        states = torch.onnx.ops.symbolic(
            f"::{self.cell.upper()}",
            (x.transpose(0, 1), input_weights, hidden_weights, torch.cat(biases, 1)),
            {"hidden_size": self.hidden}
            | ({"linear_before_reset": 1} if self.cell == "gru" else {}),
            dtype=x.dtype,
            shape=(x.shape[1], 1, x.shape[0], self.hidden),
        )
        return states[:, 0].transpose(0, 1)
