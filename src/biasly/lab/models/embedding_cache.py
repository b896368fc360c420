"""Caches a frozen network's embeddings, so that they are not computed again in every epoch."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

_MAX_BYTES = 2**29


class EmbeddingCache:
    def __init__(self) -> None:
        self._vectors: dict[bytes, Tensor] = {}

    def embed(self, network: nn.Module, input_ids: Tensor, mask: Tensor) -> Tensor:
        run: Callable[[Tensor, Tensor], Tensor] = network
        if torch.onnx.is_in_onnx_export() or any(w.requires_grad for w in network.parameters()):
            return run(input_ids, mask)
        network.eval()
        ids, real = input_ids.cpu().numpy(), mask.bool().cpu().numpy()
        keys = [row[kept].tobytes() for row, kept in zip(ids, real, strict=True)]
        if len(self._vectors) * next(iter(self._vectors.values()), input_ids).nbytes > _MAX_BYTES:
            self._vectors.clear()
        if new := {key: row for row, key in enumerate(keys) if key not in self._vectors}:
            rows = list(new.values())
            self._vectors.update(zip(new, run(input_ids[rows], mask[rows]), strict=True))
        return torch.stack([self._vectors[key].to(input_ids.device) for key in keys])
