"""A classifier that scores each sentence in its context, in one pass.

Every sentence ends in the tokenizer's separator, and is scored from the mean of its tokens' last
states. A text scores as its worst sentence. So harmless neighbours cannot dilute a sentence, while
attention still lets a later one reject it.
"""

from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from biasly.lab.config.experiment import Experiment
from biasly.lab.data.groups import TARGET_GROUPS
from biasly.lab.models.classifier import Classifier
from biasly.lab.models.encoders.pretrained import PretrainedEncoder
from biasly.lab.models.sentence_layout import SentenceLayout
from biasly.lab.tasks.base import Task
from biasly.lab.tasks.multilabel import Multilabel

_PROBE_FEATURES, _PROBE_WIDTH = 256, 128


class TokenOutputs(NamedTuple):
    """Logits for each token. The first two are those of the token's sentence."""

    logits: Tensor  # [texts, tokens, the task's outputs]
    groups: Tensor  # [texts, tokens, groups]
    words: Tensor  # [texts, tokens]: whether the token carries the attack
    states: list[Tensor]  # those that enter each layer
    layout: SentenceLayout
    pooled: Tensor  # [texts, tokens, width]: what the head reads


class ExitProbe(nn.Module):
    """Estimates each sentence's logits from an early layer."""

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        self.features = nn.Sequential(nn.Linear(width, _PROBE_FEATURES), nn.ReLU())
        self.head = nn.Sequential(
            nn.Linear(_PROBE_FEATURES, _PROBE_WIDTH), nn.ReLU(), nn.Linear(_PROBE_WIDTH, outputs)
        )

    def forward(self, states: Tensor, layout: SentenceLayout) -> Tensor:
        """[texts, tokens, outputs]. Unlike a mean, a norm lets one word stand out among many."""
        squares, _ = layout.sums(self.features(states).square())
        logits: Tensor = self.head((squares + 1e-3).sqrt())
        return logits.float()


class SentenceClassifier(Classifier):
    task: Multilabel

    def __init__(self, experiment: Experiment, task: Task, tokenizer: Tokenizer) -> None:
        super().__init__(experiment, task, tokenizer)
        width, self.depths = self.encoder.width, experiment.export.exits
        self.group_head = nn.Linear(width, len(TARGET_GROUPS))
        self.word_head = nn.Linear(width, 1)
        self.exits = nn.ModuleList(ExitProbe(width, task.outputs) for _ in self.depths)

    def sentence_ends(self, input_ids: Tensor) -> Tensor:
        assert self.encoder.separator is not None
        return input_ids == self.encoder.separator

    def token_outputs(
        self, input_ids: Tensor, attention_mask: Tensor, scopes: Tensor | None = None
    ) -> TokenOutputs:
        assert isinstance(self.encoder, PretrainedEncoder)
        layout = SentenceLayout.of(self.sentence_ends(input_ids), attention_mask, scopes)
        *before, last = self.encoder.sentence_states(input_ids, attention_mask, layout)
        pooled = torch.div(*layout.sums(last))
        logits, groups = self.networks[0].head(pooled), self.group_head(pooled)
        words = self.word_head(last)[:, :, 0]
        return TokenOutputs(logits.float(), groups.float(), words.float(), before, layout, pooled)

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        ends = self.sentence_ends(input_ids) & attention_mask.bool()
        logits = self.token_outputs(input_ids, attention_mask).logits
        return self.task.pool(logits[ends], ends.nonzero()[:, 0])[0]


def build_classifier(experiment: Experiment, task: Task, tokenizer: Tokenizer) -> Classifier:
    kind = SentenceClassifier if experiment.model.sentences else Classifier
    return kind(experiment, task, tokenizer)
