"""The losses of one batch. Each is computed only after the optimiser step for the one before."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from biasly.lab.config.experiment import Experiment
from biasly.lab.data.batches import Batch
from biasly.lab.models.classifier import Classifier
from biasly.lab.tasks.mlm import mask_tokens
from biasly.lab.tasks.targets import Targets
from biasly.lab.train.hardware import precision, to_device


def losses(
    model: Classifier, batch: Batch, targets: Targets, experiment: Experiment
) -> Iterator[Tensor]:
    input_ids, mask = to_device(batch.input_ids, batch.attention_mask)
    mode, masked_loss = experiment.training.mlm, torch.zeros(())
    if experiment.uses_mlm:
        masked_ids, logits, truth = predict_masked(model, batch, torch.default_generator)
        masked_loss = cross_entropy(logits, truth, reduction="sum") / max(1, len(truth))
        if mode == "joint" and experiment.task != "mlm":
            input_ids = masked_ids
        else:
            yield masked_loss
            masked_loss = torch.zeros(())
    if experiment.task != "mlm":
        with precision(model):
            logits = model(input_ids, mask)
        yield model.task.loss(logits, targets, experiment.training.focal) + masked_loss


def predict_masked(
    model: Classifier, batch: Batch, random: torch.Generator
) -> tuple[Tensor, Tensor, Tensor]:
    """The ids with some masked, the model's logits for the masked ones, and their true ids."""
    encoder: Any = model.encoder
    eligible = batch.attention_mask & ~np.isin(batch.input_ids, encoder.special_ids)
    input_ids, size = torch.from_numpy(batch.input_ids), encoder.tokenizer.get_vocab_size()
    masked_ids, chosen = mask_tokens(
        input_ids, torch.from_numpy(eligible), encoder.mask_id, size, random
    )
    masked_ids, chosen, mask, truth = to_device(
        masked_ids, chosen, batch.attention_mask, input_ids[chosen]
    )
    with precision(model):
        return masked_ids, encoder.token_logits(masked_ids, mask, chosen).float(), truth
