"""Cuts a run into chunks of batches. Its number alone decides a chunk, so a run can resume."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import Dataset

from biasly.lab.augment.variants import is_calm, obscure, reword
from biasly.lab.config.experiment import Experiment
from biasly.lab.data.example import Example
from biasly.lab.data.splits import Corpora
from biasly.lab.models.encoders.base import Encoder
from biasly.lab.tasks.base import Task
from biasly.lab.tasks.targets import Targets, Trust

Drawn = list[tuple[Example, Trust]]

_BATCHES_IN_CHUNK = 16
SCORING_BATCH = 256


class Batch(NamedTuple):
    rows: NDArray[np.int64]  # which of the texts these are
    input_ids: NDArray[np.int64]
    attention_mask: NDArray[np.bool_]


def batches_by_length(texts: Sequence[str], encoder: Encoder, size: int) -> list[Batch]:
    """Texts of like length go together, so that little is spent on padding."""
    tokens = encoder.encode(texts)
    lengths = np.array([len(ids) for ids in tokens])
    batches = []
    for rows in np.array_split(lengths.argsort(kind="stable"), ceil(len(texts) / size)):
        mask = np.arange(lengths[rows].max()) < lengths[rows, None]
        input_ids = np.full(mask.shape, encoder.padding_id)
        input_ids[mask] = np.concatenate([tokens[row] for row in rows])
        batches.append(Batch(rows, input_ids, mask))
    return batches


@dataclass(frozen=True)
class Chunk:
    batches: list[Batch]
    targets: Targets
    weights: Tensor  # [rows], for their classes' rarity
    teacher_batches: list[Batch]  # the same rows, neither buried nor disguised


class Chunks(Dataset[Chunk]):
    def __init__(
        self,
        experiment: Experiment,
        task: Task,
        corpora: Corpora,
        encoder: Encoder,
        teacher: Encoder | None = None,
    ) -> None:
        self._experiment, self._task, self._corpora = experiment, task, corpora
        self._encoder, self._teacher = encoder, teacher
        self._harmless = [
            row.text
            for rows in corpora.values()
            for row in rows
            if (is_calm(row) if task.name == "labels" else row.hate == 0 and not row.toxicity)
        ]
        self._epoch = lru_cache(maxsize=1)(self._draw_epoch)
        drawn = self._epoch(0)
        self.per_epoch = ceil(len(drawn) / (_BATCHES_IN_CHUNK * experiment.training.batch_size))
        self._rarity: dict[int | None, float] = {}
        if power := experiment.training.class_weights:
            counts = Counter(kind for row, _ in drawn if (kind := task.kind(row)) is not None)
            mean = sum(n ** (1 - power) for n in counts.values()) / counts.total()
            self._rarity = {kind: n**-power / mean for kind, n in counts.items()}

    def __len__(self) -> int:
        return self.per_epoch * self._experiment.training.epochs

    def __getitem__(self, number: int) -> Chunk:
        training, shares = self._experiment.training, self._experiment.variants
        epoch, offset = divmod(number, self.per_epoch)
        originals, trusts = zip(*self._epoch(epoch)[offset :: self.per_epoch], strict=True)
        random = Random(f"{training.seed} chunk {number}")
        rows = [reword(row, shares, random) for row in originals]
        plain = [row.text for row in rows]
        obscured = [obscure(text, self._harmless, shares, random) for text in plain]
        batches = batches_by_length(obscured, self._encoder, training.batch_size)
        random.shuffle(batches)
        if shares.token_noise:
            noise = np.random.default_rng(random.getrandbits(32))
            batches = [self._with_noise(batch, noise) for batch in batches]
        if shares.label_noise:
            rows = [
                random.choice(rows) if random.random() < shares.label_noise else row for row in rows
            ]
        return Chunk(
            batches,
            self._task.targets(rows, trusts, self._experiment.has_hard_labels),
            self.weights(rows),
            batches_by_length(plain, self._teacher, training.batch_size) if self._teacher else [],
        )

    def weights(self, rows: Sequence[Example]) -> Tensor:
        if not self._rarity:
            return torch.ones(len(rows))
        return torch.tensor([self._rarity.get(self._task.kind(row), 1.0) for row in rows])

    def _with_noise(self, batch: Batch, noise: np.random.Generator) -> Batch:
        """Some words give way to others of the batch."""
        words = batch.input_ids.reshape(-1, self._encoder.stride).copy()
        is_word = batch.attention_mask & ~np.isin(batch.input_ids, self._encoder.special_ids)
        real = np.flatnonzero(is_word.ravel()[:: self._encoder.stride])
        chosen = real[noise.random(len(real)) < self._experiment.variants.token_noise]
        words[chosen] = words[noise.choice(real, len(chosen))]
        return batch._replace(input_ids=words.reshape(batch.input_ids.shape))

    def _draw_epoch(self, epoch: int) -> Drawn:
        random = Random(f"{self._experiment.training.seed} epoch {epoch}")
        drawn: Drawn = []
        for name, rows in self._corpora.items():
            source = self._experiment.corpora[name]
            whole, part = divmod(source.repeat, 1)
            chosen = list(rows) * int(whole) + random.sample(list(rows), ceil(part * len(rows)))
            drawn += [(row, source.trust) for row in chosen]
        if self._experiment.training.sampling != "all":
            drawn = self._balanced(drawn, random)
        random.shuffle(drawn)
        return drawn

    def _balanced(self, drawn: Drawn, random: Random) -> Drawn:
        """As many of each class as the commonest has, or the rarest."""
        by_kind = defaultdict(list)
        for pair in drawn:
            by_kind[self._task.kind(pair[0])].append(pair)
        balanced = by_kind.pop(None, [])
        size = (max if self._experiment.training.sampling == "up" else min)(
            map(len, by_kind.values())
        )
        for pairs in by_kind.values():
            balanced += pairs * (size // len(pairs)) + random.sample(pairs, size % len(pairs))
        return balanced
