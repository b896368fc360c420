"""Estimates a vector for an unknown word, from known words that share its character trigrams."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from biasly.lab.models.encoders.vocabulary import CHARACTER_IDS

_BUCKETS = 16_381


class Trigrams(nn.Module):
    table: Tensor
    length: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("table", torch.zeros(_BUCKETS, width))
        self.register_buffer("length", torch.ones(()))

    def fit(self, letters: Tensor, vectors: Tensor) -> None:
        """Give each trigram the mean vector of the words that hold it."""
        self.length.fill_(vectors.norm(dim=1).mean())
        counts = torch.zeros(_BUCKETS)
        for buckets, real in zip(_buckets(letters).T, (letters > 0).T, strict=True):
            self.table.index_add_(0, buckets[real], vectors[real])
            counts += buckets[real].bincount(minlength=_BUCKETS)
        # A common trigram says little, and its mean is near that of all words.
        self.table.div_(counts.clamp(min=1)[:, None]).sub_(vectors.mean(0) * (counts > 0)[:, None])

    def forward(self, letters: Tensor) -> Tensor:
        """[words, letters] to [words, width], as long as a known word's vector."""
        total = (self.table[_buckets(letters)] * (letters > 0)[:, :, None]).sum(1)
        return normalize(total, dim=1) * self.length


def _buckets(letters: Tensor) -> Tensor:
    edged = pad(letters, (1, 1))
    return ((edged[:, :-2] * CHARACTER_IDS + letters) * CHARACTER_IDS + edged[:, 2:]) % _BUCKETS
