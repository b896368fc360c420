"""What the probes share: an encoder's states, read once, and a short loop over them."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor, nn

from biasly.lab.data.batches import Batch
from biasly.lab.models.classifier import Classifier
from biasly.lab.train.hardware import on_device, precision

_WIDTH, _RATE = 128, 3e-3
_EPOCHS, _FEWEST_STEPS = 6, 200


class Seen(NamedTuple):
    rows: Tensor  # which of the texts these are
    states: Tensor  # [texts, tokens, width], in half precision to spare memory
    mask: Tensor
    raw: Tensor  # the whole model's logits


@torch.no_grad()
def read_states(
    model: Classifier, batches: Sequence[Batch], depths: Sequence[int]
) -> list[list[Seen]]:
    """For each of `depths`, every token's state after that many layers."""
    seen: list[list[Seen]] = [[] for _ in depths]
    for batch in batches:
        with precision(model):
            raw, states = model.with_states(*on_device(batch.input_ids, batch.attention_mask))
        rows, mask = map(torch.from_numpy, (batch.rows, batch.attention_mask))
        for depth, found in zip(depths, seen, strict=True):
            found.append(Seen(rows, states[depth].half().cpu(), mask, raw.cpu()))
    return seen


class Pooling(nn.Module):
    """Logits for a text, from the strongest and the mean of its tokens' features."""

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.features = nn.Sequential(nn.Dropout(0.1), nn.Linear(width, _WIDTH), nn.ReLU())
        self.head = nn.Sequential(
            nn.Linear(2 * _WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, outputs)
        )

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        real = mask[:, :, None].float()
        features = self.features(states) * real
        # A product, since ONNX Runtime adds up a batch in another order than one text.
        mean = (real.mT @ features)[:, 0] / real.sum(1)
        logits: Tensor = self.head(torch.cat([features.amax(1), mean], 1))
        return logits


def fit(probe: nn.Module, seen: Sequence[Seen], loss: Callable[[Seen], Tensor]) -> None:
    epochs = max(_EPOCHS, _FEWEST_STEPS // len(seen))
    order = [batch for epoch in range(epochs) for batch in Random(epoch).sample(seen, len(seen))]
    optimizer = torch.optim.AdamW(probe.parameters(), _RATE, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(order))
    probe.train()
    for batch in order:
        optimizer.zero_grad()
        torch.autograd.backward(loss(batch._replace(states=batch.states.float())))
        optimizer.step()
        schedule.step()
    probe.eval()
