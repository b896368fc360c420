"""Runs a classifier on the best device and at the best precision that this machine has."""

from collections.abc import Sequence
from functools import cache

import torch
from torch import Tensor

from biasly.lab.batches import Batch
from biasly.lab.classifier import RAW_LOGITS, Classifier


@cache
def best_device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    # cuDNN plans attention afresh for every batch shape, and ours all differ.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device("cuda")


@cache
def has_fast_bf16() -> bool:
    """Without the instructions for it, bf16 is over a hundred times slower than fp32."""
    if best_device().type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def run_batch(model: Classifier, batch: Batch) -> Tensor:
    device = best_device()
    with torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bf16()):
        raw: Tensor = model(
            torch.from_numpy(batch.input_ids).to(device, non_blocking=True),
            torch.from_numpy(batch.attention_mask).to(device, non_blocking=True),
        )
    return raw


@torch.no_grad()
def raw_scores(model: Classifier, batches: Sequence[Batch]) -> Tensor:
    """[texts, 8] on the CPU, in the order of the texts that the batches were made from."""
    model.eval()
    scored = torch.cat([run_batch(model, batch) for batch in batches]).cpu()
    raw = torch.empty(len(scored), RAW_LOGITS)
    raw[torch.cat([torch.from_numpy(batch.rows) for batch in batches])] = scored
    return raw
