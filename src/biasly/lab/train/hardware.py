"""Runs a classifier on the best device and at the best precision that this machine has."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

from biasly.lab.data.batches import Batch
from biasly.lab.models.classifier import Classifier


@cache
def default_device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    # cuDNN plans attention afresh for every batch shape, and ours all differ.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device("cuda")


@cache
def has_fast_bf16() -> bool:
    """Without the instructions for it, bf16 is over a hundred times slower than fp32."""
    if default_device().type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def uses_bf16(model: Classifier) -> bool:
    return model.encoder.gains_from_bf16 and has_fast_bf16()


def precision(model: Classifier) -> torch.autocast:
    return torch.autocast(default_device().type, torch.bfloat16, enabled=uses_bf16(model))


@contextmanager
def side_by_side(tasks: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` that shares the cores among its tasks, which beats giving all to each in turn."""
    threads = torch.get_num_threads()
    if default_device().type != "cpu" or min(tasks, threads) == 1:
        yield map
        return
    try:
        torch.set_num_threads(max(1, threads // tasks))
        with ThreadPoolExecutor(tasks, initializer=torch.get_num_threads) as pool:
            yield pool.map
    finally:
        torch.set_num_threads(threads)


def to_device(*parts: Tensor | NDArray[Any]) -> list[Tensor]:
    return [torch.as_tensor(part).to(default_device(), non_blocking=True) for part in parts]


@torch.no_grad()
def predict_logits(model: Classifier, batches: Sequence[Batch]) -> Tensor:
    """[texts, outputs] on the CPU, in the order of the texts that the batches were made from."""
    model.eval()
    with precision(model):
        scored = [model(*to_device(batch.input_ids, batch.attention_mask)) for batch in batches]
    rows = torch.cat([torch.from_numpy(batch.rows) for batch in batches])
    return torch.cat(scored).cpu()[rows.argsort()]
