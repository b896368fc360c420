"""Convolutions over word vectors, with max-over-time pooling (Kim 2014)."""

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.functional import pad

from biasly.lab.config.models import CnnConfig
from biasly.lab.models.encoders.words import WordEncoder


class CnnEncoder(WordEncoder):
    def __init__(self, settings: CnnConfig, tokenizer: Tokenizer) -> None:
        super().__init__(settings, tokenizer)
        self.kernels, self.width = settings.kernels, settings.filters * len(settings.kernels)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(self.vector_width, settings.filters, kernel) for kernel in self.kernels
        )

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        vectors, mask = self.word_vectors(input_ids, attention_mask)
        widest = max(self.kernels)
        x = pad(vectors.transpose(1, 2), (0, widest))
        lengths = mask.sum(1).clamp(min=widest)[:, None, None]  # a short text is padded that far
        pooled = []
        for kernel, convolution in zip(self.kernels, self.convolutions, strict=True):
            features = convolution(x).relu()
            ends = torch.arange(features.shape[2], device=x.device) + kernel
            pooled.append((features * (ends <= lengths)).amax(2))
        return torch.cat(pooled, 1)
