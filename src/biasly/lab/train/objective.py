"""The losses of one batch. Each is worked out only when the step before it has been taken."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from biasly.lab.config.experiment import Experiment
from biasly.lab.data.batches import Batch
from biasly.lab.models.classifier import Classifier
from biasly.lab.tasks.mlm import hide
from biasly.lab.tasks.targets import Targets
from biasly.lab.train.hardware import on_device, precision


def losses(
    model: Classifier, batch: Batch, targets: Targets, experiment: Experiment
) -> Iterator[Tensor]:
    input_ids, mask = on_device(batch.input_ids, batch.attention_mask)
    mode, masked_loss = experiment.training.mlm, torch.zeros(())
    if experiment.masks:
        hidden, logits, truth = guess_masked(model, batch, torch.default_generator)
        masked_loss = cross_entropy(logits, truth, reduction="sum") / max(1, len(truth))
        if mode == "joint" and experiment.task != "mlm":
            input_ids = hidden
        else:
            yield masked_loss
            masked_loss = torch.zeros(())
    if experiment.task != "mlm":
        with precision(model):
            raw = model(input_ids, mask)
        yield model.task.loss(raw, targets, experiment.training.focal) + masked_loss


def guess_masked(
    model: Classifier, batch: Batch, random: torch.Generator
) -> tuple[Tensor, Tensor, Tensor]:
    """The ids with some hidden, the model's logits for those, and what they were."""
    encoder: Any = model.encoder
    eligible = batch.attention_mask & ~np.isin(batch.input_ids, encoder.special_ids)
    input_ids, size = torch.from_numpy(batch.input_ids), encoder.tokenizer.get_vocab_size()
    hidden, chosen = hide(input_ids, torch.from_numpy(eligible), encoder.mask_id, size, random)
    hidden, chosen, mask, truth = on_device(hidden, chosen, batch.attention_mask, input_ids[chosen])
    with precision(model):
        return hidden, encoder.token_logits(hidden, mask, chosen).float(), truth
