"""The loss of a model that scores sentences: its labels, explanations, steadiness and exits."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from biasly.lab.data.packing import UNKNOWN, PackedBatch
from biasly.lab.models.sentence_classifier import SentenceClassifier
from biasly.lab.tasks.multilabel import Multilabel
from biasly.lab.tasks.targets import Targets
from biasly.lab.train.hardware import precision, to_device

_GROUP_SHARE, _WORD_SHARE = 0.15, 0.1  # of a row's loss, for each group and for each token
_EXIT_SHARE = 0.4
_LOGIT_SHARE = 0.03  # of a distillation loss. Cross-entropy alone would not tell low scores apart.


def sentence_loss(
    model: SentenceClassifier, batch: PackedBatch, targets: Targets, groups: Tensor, focal: float
) -> Tensor:
    """Summed over the batch's rows. `groups` is [rows, groups], of 1, 0 or UNKNOWN."""
    input_ids, mask, owners, scopes, marked, pairs = to_device(*batch[1:])
    with precision(model):
        outputs = model.token_outputs(input_ids, mask, scopes)
        estimates = [
            probe(outputs.states[depth], outputs.layout)
            for depth, probe in zip(model.depths, model.exits, strict=True)
        ]
    task, ends = model.task, model.sentence_ends(input_ids) & mask
    logits, blame = task.pool(outputs.logits[ends], owners[ends])
    loss = len(logits) * task.loss(logits, targets, focal)
    loss = loss + _GROUP_SHARE * _known_loss(blame @ outputs.groups[ends], groups)
    loss = loss + _WORD_SHARE * _known_loss(outputs.words, marked)
    loss = loss + _distillation_loss(task, *logits[pairs.T])

    # The exits are distilled from the last layer. They shape the encoder too, so that its lower
    # layers learn to settle the plain cases.
    if estimates:
        wanted = outputs.logits[ends].repeat(len(estimates), 1)
        distance = _distillation_loss(task, torch.stack(estimates)[:, ends].flatten(0, 1), wanted)
        loss = loss + _EXIT_SHARE * distance / len(estimates)
    return loss


def _distillation_loss(task: Multilabel, logits: Tensor, wanted: Tensor) -> Tensor:
    scores = task.label_logits(wanted := wanted.detach()).sigmoid()
    labels = binary_cross_entropy_with_logits(task.label_logits(logits), scores, reduction="sum")
    return labels + _LOGIT_SHARE * smooth_l1_loss(logits, wanted, reduction="sum")


def _known_loss(logits: Tensor, truth: Tensor) -> Tensor:
    known = truth != UNKNOWN
    return binary_cross_entropy_with_logits(
        logits[known], truth[known].to(torch.float32), reduction="sum"
    )
