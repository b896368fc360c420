"""Cross-entropy against soft targets. With `focal` above 0, easy examples count for less."""

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid


def weighted_cross_entropy(
    log_q: Tensor, p: Tensor, confidence: Tensor, focal: float = 0
) -> Tensor:
    """The Biasly paper's loss, -C * sum(p * ln q), averaged over the batch."""
    return -(confidence * (p * _focal(log_q, focal)).sum(dim=1)).mean()


def binary_cross_entropy(logits: Tensor, p: Tensor, weights: Tensor, focal: float = 0) -> Tensor:
    """Summed over labels, and averaged over the batch."""
    yes, no = (_focal(logsigmoid(side), focal) for side in (logits, -logits))
    return -(weights * torch.lerp(no, yes, p)).sum() / len(logits)


def _focal(log_q: Tensor, focal: float) -> Tensor:
    # Below 1, the power has no gradient at 0.
    return (-log_q.expm1()).clamp(min=1e-6) ** focal * log_q if focal else log_q
