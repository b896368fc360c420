"""An encoder, with the layers above it that give a task's raw logits."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from biasly.lab.config.experiment import Experiment
from biasly.lab.config.models import Bag, Pretrained
from biasly.lab.models.embedding_cache import Memory
from biasly.lab.models.encoders import ENCODERS
from biasly.lab.models.encoders.base import Encoder
from biasly.lab.models.forest import Forest
from biasly.lab.tasks.base import Task, log_sigmoid


class Stage(nn.Module):
    def __init__(self, experiment: Experiment, tokenizer: Tokenizer, outputs: int) -> None:
        super().__init__()
        settings = experiment.model
        options = {"masks": experiment.masks} if isinstance(settings, Pretrained) else {}
        self.encoder: Encoder = ENCODERS[settings.encoder](settings, tokenizer, **options)
        self._memory = Memory()
        self._is_bag = isinstance(settings, Bag)
        widths = [self.encoder.width, *settings.dense]
        self.head = nn.Sequential()
        for inputs, units in pairwise(widths):
            self.head.extend([nn.Dropout(), nn.Linear(inputs, units), nn.ReLU()])
        if isinstance(settings, Bag) and settings.classifier == "forest":
            self.head.append(Forest(outputs))
        elif settings.bottleneck:
            self.head.extend([nn.Dropout(), nn.Linear(widths[-1], 1), nn.Linear(1, outputs)])
        elif experiment.task != "mlm":
            self.head.extend([nn.Dropout(), nn.Linear(widths[-1], outputs)])

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        if self._is_bag:  # cheaper to count again than to keep
            vectors = self.encoder(input_ids, attention_mask)
        else:
            vectors = self._memory.read(self.encoder, input_ids, attention_mask)
        raw: Tensor = self.head(vectors)
        return raw.float()


class Classifier(nn.Module):
    """With two stages, one network says whether a text is abusive, and another says how."""

    def __init__(self, experiment: Experiment, task: Task, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.task = task
        in_two = experiment.model.two_stage and task.outputs > 2
        self.stack = nn.ModuleList(
            Stage(experiment, tokenizer, outputs)
            for outputs in ([1, task.outputs - 1] if in_two else [task.outputs])
        )
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = experiment.model.dropout

    @property
    def stages(self) -> Sequence[Stage]:
        return cast("Sequence[Stage]", self.stack)

    @property
    def encoder(self) -> Encoder:
        return self.stages[0].encoder

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        first: Tensor = self.stages[0](input_ids, attention_mask)
        if len(self.stages) == 1:
            return first
        kinds = self.stages[1](input_ids, attention_mask).log_softmax(dim=1)
        return torch.cat([log_sigmoid(-first), log_sigmoid(first) + kinds], dim=1)

    def with_states(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, list[Tensor]]:
        """For a model of one stage: the raw logits, and the states that enter each layer."""
        vectors, states = self.encoder.with_states(input_ids, attention_mask)
        return self.stages[0].head(vectors).float(), states
