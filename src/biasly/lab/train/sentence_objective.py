"""The loss of a model that scores sentences: its labels, its explanations and its early exits."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from biasly.lab.data.packing import UNKNOWN, PackedBatch
from biasly.lab.models.sentence_classifier import SentenceClassifier
from biasly.lab.tasks.targets import Targets
from biasly.lab.train.hardware import precision, to_device

_GROUP_SHARE, _WORD_SHARE = 0.15, 0.1  # of a row's loss, for each group and for each token
_EXIT_SHARE = 0.2  # small, so that the exits' gradients do not set off the clipping
_LOGIT_SHARE = 0.03  # of an exit's loss. Cross-entropy alone would not tell low scores apart.


def sentence_loss(
    model: SentenceClassifier, batch: PackedBatch, targets: Targets, groups: Tensor, focal: float
) -> Tensor:
    """Summed over the batch's rows. `groups` is [rows, groups], of 1, 0 or UNKNOWN."""
    input_ids, mask, owners, marked = to_device(
        batch.input_ids, batch.attention_mask, batch.owners, batch.marked
    )
    with precision(model):
        outputs = model.token_outputs(input_ids, mask)
        estimates = [
            probe(outputs.states[depth].detach(), mask)
            for depth, probe in zip(model.depths, model.exits, strict=True)
        ]
    task, ends = model.task, model.sentence_ends(input_ids) & mask
    logits, blame = task.pool(outputs.logits[ends], owners[ends])
    loss = len(logits) * task.loss(logits, targets, focal)
    loss = loss + _GROUP_SHARE * _known_loss(blame @ outputs.groups[ends], groups)
    loss = loss + _WORD_SHARE * _known_loss(outputs.words, marked)

    # The exits are distilled from the last layer, and leave the encoder as it is.
    window, _ = task.pool(outputs.logits[ends].detach(), ends.nonzero()[:, 0])
    wanted = task.label_logits(window).sigmoid()
    for estimate in estimates:
        labels = binary_cross_entropy_with_logits(
            task.label_logits(estimate), wanted, reduction="sum"
        )
        distance = smooth_l1_loss(estimate, window, reduction="sum")
        loss = loss + _EXIT_SHARE * (labels + _LOGIT_SHARE * distance) / len(estimates)
    return loss


def _known_loss(logits: Tensor, truth: Tensor) -> Tensor:
    known = truth != UNKNOWN
    return binary_cross_entropy_with_logits(
        logits[known], truth[known].to(torch.float32), reduction="sum"
    )
