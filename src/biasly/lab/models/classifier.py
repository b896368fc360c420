"""An encoder, with the layers above it that give a task's logits."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from biasly.lab.config.experiment import Experiment
from biasly.lab.config.models import BagConfig, PretrainedConfig
from biasly.lab.models.embedding_cache import EmbeddingCache
from biasly.lab.models.encoders import ENCODERS
from biasly.lab.models.encoders.base import Encoder
from biasly.lab.models.forest import Forest
from biasly.lab.tasks.base import Task, log_sigmoid


class Network(nn.Module):
    """An encoder and its classification head."""

    def __init__(self, experiment: Experiment, tokenizer: Tokenizer, outputs: int) -> None:
        super().__init__()
        settings = experiment.model
        options = [experiment.uses_mlm] if isinstance(settings, PretrainedConfig) else []
        self.encoder: Encoder = ENCODERS[settings.encoder](settings, tokenizer, *options)
        self._cache = EmbeddingCache()
        self._is_bag = isinstance(settings, BagConfig)
        widths = [self.encoder.width, *settings.dense]
        self.head = nn.Sequential()
        for inputs, units in pairwise(widths):
            self.head.extend([nn.Dropout(), nn.Linear(inputs, units), nn.ReLU()])
        if isinstance(settings, BagConfig) and settings.classifier == "forest":
            self.head.append(Forest(outputs))
        elif settings.bottleneck:
            self.head.extend([nn.Dropout(), nn.Linear(widths[-1], 1), nn.Linear(1, outputs)])
        elif experiment.task != "mlm":
            self.head.extend([nn.Dropout(), nn.Linear(widths[-1], outputs)])

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        if self._is_bag:  # counting words again is cheaper than caching
            vectors = self.encoder(input_ids, attention_mask)
        else:
            vectors = self._cache.embed(self.encoder, input_ids, attention_mask)
        logits: Tensor = self.head(vectors)
        return logits.float()


class Classifier(nn.Module):
    """With two stages, one network predicts whether a text is abusive, and another how."""

    def __init__(self, experiment: Experiment, task: Task, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.task = task
        two_stage = experiment.model.two_stage and task.outputs > 2
        self.stack = nn.ModuleList(
            Network(experiment, tokenizer, outputs)
            for outputs in ([1, task.outputs - 1] if two_stage else [task.outputs])
        )
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = experiment.model.dropout

    @property
    def networks(self) -> Sequence[Network]:
        return cast("Sequence[Network]", self.stack)

    @property
    def encoder(self) -> Encoder:
        return self.networks[0].encoder

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        first: Tensor = self.networks[0](input_ids, attention_mask)
        if len(self.networks) == 1:
            return first
        classes = self.networks[1](input_ids, attention_mask).log_softmax(dim=1)
        return torch.cat([log_sigmoid(-first), log_sigmoid(first) + classes], dim=1)
