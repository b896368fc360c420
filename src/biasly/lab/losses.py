"""Losses, by the name that an experiment gives in `training.loss`."""

from collections.abc import Callable

from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from biasly.lab.classifier import label_logits, log_severities
from biasly.lab.targets import Targets

_SEVERITY_SHARE = 0.5


def confidence_weighted(log_q: Tensor, p: Tensor, confidence: Tensor) -> Tensor:
    """The Biasly paper's six-way loss, -C * sum(p * ln q), averaged over the batch."""
    return -(confidence * (p * log_q).sum(dim=1)).mean()


def soft(raw: Tensor, targets: Targets) -> Tensor:
    """Cross-entropy against soft targets, for the heads that each row speaks about."""
    labels = binary_cross_entropy_with_logits(
        label_logits(raw), targets.labels, targets.label_weights, reduction="sum"
    )
    severity = confidence_weighted(
        log_severities(raw), targets.severities, targets.severity_weights
    )
    return labels / len(raw) + _SEVERITY_SHARE * severity


LOSSES: dict[str, Callable[[Tensor, Targets], Tensor]] = {"soft": soft}
