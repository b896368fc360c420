"""Probes: small networks that are fitted on the hidden states of a frozen encoder."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor, nn

from biasly.lab.data.batches import Batch
from biasly.lab.models.classifier import Classifier
from biasly.lab.train.hardware import precision, to_device

_WIDTH, _RATE = 128, 3e-3
_EPOCHS, _MIN_STEPS = 6, 200


class HiddenStates(NamedTuple):
    rows: Tensor  # the indices of its texts
    states: Tensor  # [texts, tokens, width], in half precision to spare memory
    mask: Tensor
    logits: Tensor  # from the whole model


@torch.no_grad()
def collect_states(
    model: Classifier, batches: Sequence[Batch], depths: Sequence[int]
) -> list[list[HiddenStates]]:
    """For each of `depths`, every token's state after that many layers."""
    collected: list[list[HiddenStates]] = [[] for _ in depths]
    for batch in batches:
        with precision(model):
            logits, states = model.hidden_states(*to_device(batch.input_ids, batch.attention_mask))
        rows, mask = map(torch.from_numpy, (batch.rows, batch.attention_mask))
        for depth, found in zip(depths, collected, strict=True):
            found.append(HiddenStates(rows, states[depth].half().cpu(), mask, logits.cpu()))
    return collected


class PoolingProbe(nn.Module):
    """Logits for a text, from the max-pooled and mean-pooled features of its tokens."""

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.features = nn.Sequential(nn.Dropout(0.1), nn.Linear(width, _WIDTH), nn.ReLU())
        self.head = nn.Sequential(
            nn.Linear(2 * _WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, outputs)
        )

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        real = mask[:, :, None].float()
        features = self.features(states) * real
        # A matrix product, since ONNX Runtime's sum runs in another order for a batch.
        mean = (real.mT @ features)[:, 0] / real.sum(1)
        logits: Tensor = self.head(torch.cat([features.amax(1), mean], 1))
        return logits


def fit(
    probe: nn.Module, batches: Sequence[HiddenStates], loss: Callable[[HiddenStates], Tensor]
) -> None:
    epochs = max(_EPOCHS, _MIN_STEPS // len(batches))
    order = [one for n in range(epochs) for one in Random(n).sample(batches, len(batches))]
    optimizer = torch.optim.AdamW(probe.parameters(), _RATE, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(order))
    probe.train()
    for batch in order:
        optimizer.zero_grad()
        torch.autograd.backward(loss(batch._replace(states=batch.states.float())))
        optimizer.step()
        schedule.step()
    probe.eval()
