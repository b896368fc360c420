"""Cuts a run into chunks of batches. Its number alone decides a chunk, so a run can resume."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch.utils.data import Dataset

from biasly.lab.corpora.example import Example
from biasly.lab.encoders.base import Encoder
from biasly.lab.experiment import Experiment
from biasly.lab.splits import Corpora
from biasly.lab.targets import Targets, Trust
from biasly.lab.variants import obscure, reword

_BATCHES_IN_CHUNK = 16
SCORING_BATCH = 256


class Batch(NamedTuple):
    rows: NDArray[np.int64]  # which of the texts these are
    input_ids: NDArray[np.int64]
    attention_mask: NDArray[np.bool_]


def batches_by_length(texts: Sequence[str], encoder: Encoder, size: int) -> list[Batch]:
    """Texts of like length go together, so that little is spent on padding."""
    tokens = [encoding.ids for encoding in encoder.tokenizer.encode_batch_fast(list(texts))]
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
    teacher_batches: list[Batch]  # the same rows, neither buried nor disguised


class Chunks(Dataset[Chunk]):
    def __init__(
        self, experiment: Experiment, corpora: Corpora, encoder: Encoder, teacher: Encoder | None
    ) -> None:
        self._experiment, self._corpora = experiment, corpora
        self._encoder, self._teacher = encoder, teacher
        self._harmless = [
            row.text
            for rows in corpora.values()
            for row in rows
            if row.hate == 0 and (row.toxicity == 0 or row.tags.get("mood") == "calm")
        ]
        self._epoch = lru_cache(maxsize=1)(self._draw_epoch)
        chunk_rows = _BATCHES_IN_CHUNK * experiment.training.batch_size
        self.per_epoch = ceil(len(self._epoch(0)) / chunk_rows)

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
        return Chunk(
            batches,
            Targets.of(rows, trusts),
            batches_by_length(plain, self._teacher, SCORING_BATCH) if self._teacher else [],
        )

    def _draw_epoch(self, epoch: int) -> list[tuple[Example, Trust]]:
        random = Random(f"{self._experiment.training.seed} epoch {epoch}")
        drawn: list[tuple[Example, Trust]] = []
        for name, source in self._experiment.corpora.items():
            rows = list(self._corpora[name])
            whole, part = divmod(source.repeat, 1)
            chosen = rows * int(whole) + random.sample(rows, ceil(part * len(rows)))
            drawn += [(row, source.trust) for row in chosen]
        random.shuffle(drawn)
        return drawn
