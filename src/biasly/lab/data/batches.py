"""Batches, and the chunks that a run is cut into. A chunk depends only on its index."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import Dataset

from biasly.detect.sentences import Offsets
from biasly.lab.augment.neighbours import Neighbours
from biasly.lab.augment.translation import Translator
from biasly.lab.augment.variants import add_noise, is_calm, is_harmless, rewrite
from biasly.lab.config.experiment import Experiment
from biasly.lab.data.example import Example
from biasly.lab.data.groups import TARGET_GROUPS
from biasly.lab.data.packing import UNKNOWN, PackedBatch, pack, packed_batches
from biasly.lab.data.splits import Corpora, all_rows
from biasly.lab.models.encoders.base import Encoder
from biasly.lab.models.encoders.pretrained import PretrainedEncoder
from biasly.lab.tasks.base import Task
from biasly.lab.tasks.targets import Targets, Trust

Samples = list[tuple[Example, Trust]]

_BATCHES_IN_CHUNK = 16
BATCHES_IN_STEP = 2  # of packed batches, so that a step sees two lengths and keeps two cores busy
EVAL_BATCH_SIZE = 256
_LONGEST_ANCHORED = 48  # tokens; an anchor doubles a row's cost


class Batch(NamedTuple):
    rows: NDArray[np.int64]  # the indices of its texts
    input_ids: NDArray[np.int64]
    attention_mask: NDArray[np.bool_]


def batches_by_length(texts: Sequence[str], encoder: Encoder, size: int) -> list[Batch]:
    """Texts of similar length share a batch, so that little time is spent on padding."""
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
    batches: Sequence[Batch | PackedBatch]
    targets: Targets
    weights: Tensor  # [rows]: each row's class weight
    teacher_texts: dict[int, str]  # by row: its plain text, if the teacher can read that
    groups: Tensor  # [rows, groups]: 1 for a row's targets, 0 for the rest, or UNKNOWN


class ChunkDataset(Dataset[Chunk]):
    def __init__(
        self,
        experiment: Experiment,
        task: Task,
        corpora: Corpora,
        encoder: Encoder,
    ) -> None:
        self._experiment, self._task, self._corpora = experiment, task, corpora
        self._encoder, shares = encoder, experiment.variants
        self._labels = experiment.label_table
        can_bury_in = is_calm if task.name == "labels" else is_harmless
        self._harmless = [row.text for row in all_rows(corpora) if can_bury_in(row)]
        self._neighbours = Neighbours(all_rows(corpora) if shares.neighbours else ())
        self._translator = Translator(all_rows(corpora), shares.translate)
        self._epoch = lru_cache(maxsize=1)(self._sample_epoch)
        samples = self._epoch(0)
        self.per_epoch = ceil(len(samples) / (_BATCHES_IN_CHUNK * experiment.training.batch_size))
        self._class_weights: dict[int | None, float] = {}
        if power := experiment.training.class_weights:
            counts = Counter(task.class_index(row) for row, _ in samples)
            del counts[None]
            mean = sum(n ** (1 - power) for n in counts.values()) / counts.total()
            self._class_weights = {index: n**-power / mean for index, n in counts.items()}

    def __len__(self) -> int:
        return self.per_epoch * self._experiment.training.epochs

    def __getitem__(self, number: int) -> Chunk:
        training, shares = self._experiment.training, self._experiment.variants
        epoch, offset = divmod(number, self.per_epoch)
        originals, trusts = zip(*self._epoch(epoch)[offset :: self.per_epoch], strict=True)
        random = Random(f"{training.seed} chunk {number}")
        rows = [rewrite(row, shares, random, self._labels) for row in originals]
        rows = [self._translator.maybe_translated(row, random) for row in rows]
        noisy = [add_noise(row.text, self._harmless, shares, random) for row in rows]
        if shares.neighbours:
            noisy = [
                self._neighbours.around(text, random)
                if random.random() < shares.neighbours
                else text
                for text in noisy
            ]
        teacher_texts = self._teacher_texts(rows)
        batches: list[Any]
        if self._experiment.model.sentences:
            batches = self._packed(originals, rows, noisy, random)
        else:
            batches = batches_by_length(noisy, self._encoder, training.batch_size)
        random.shuffle(batches)
        if shares.token_noise:
            noise = np.random.default_rng(random.getrandbits(32))
            batches = [self._add_token_noise(batch, noise) for batch in batches]
        if shares.label_noise:
            rows = [
                random.choice(rows) if random.random() < shares.label_noise else row for row in rows
            ]
        return Chunk(
            batches,
            self._task.targets(rows, trusts, self._experiment.has_hard_labels),
            self.weights(rows),
            teacher_texts,
            torch.tensor([_group_targets(row) for row in rows]),
        )

    def weights(self, rows: Sequence[Example]) -> Tensor:
        indices = map(self._task.class_index, rows) if self._class_weights else [None] * len(rows)
        return torch.tensor([self._class_weights.get(index, 1.0) for index in indices])

    def _packed(
        self,
        originals: Sequence[Example],
        rows: Sequence[Example],
        texts: Sequence[str],
        random: Random,
    ) -> list[PackedBatch]:
        encoder, experiment = self._encoder, self._experiment
        assert isinstance(encoder, PretrainedEncoder)
        encoded = list(map(encoder.encode_sentences, texts))
        tokens = [[token for token, _ in row] for row in encoded]
        marked = [
            _marked_tokens(row, [offsets for _, offsets in own]) if row.text == text else None
            for row, text, own in zip(originals, texts, encoded, strict=True)
        ]
        lengths, capacity = list(map(len, tokens)), experiment.model.max_tokens
        sequences = pack(lengths, experiment.variants.pack, capacity, random)
        count = BATCHES_IN_STEP * ceil(len(texts) / experiment.training.batch_size)
        packed = {at for sequence in sequences if sequence[1:] for at in sequence}
        anchors, share = {}, experiment.variants.anchor
        for at, row in enumerate(rows if share else ()):
            is_changed = at in packed or row.text != texts[at]
            if "original" in row.tags or (is_changed and random.random() < share):
                (plain,) = encoder.encode([row.tags.get("original", row.text)])
                if len(plain) <= _LONGEST_ANCHORED:
                    anchors[at] = plain
        return packed_batches(tokens, marked, anchors, sequences, count, encoder.padding_id)

    def _teacher_texts(self, rows: Sequence[Example]) -> dict[int, str]:
        if not (teacher := self._experiment.teacher):
            return {}
        return {
            at: row.tags.get("original", row.text)
            for at, row in enumerate(rows)
            if not teacher.english_only or "original" in row.tags or "language" not in row.tags
        }

    def _add_token_noise(
        self, batch: Batch | PackedBatch, noise: np.random.Generator
    ) -> Batch | PackedBatch:
        """Replace some words with others from the same batch."""
        words = batch.input_ids.reshape(-1, self._encoder.stride).copy()
        is_word = batch.attention_mask & ~np.isin(batch.input_ids, self._encoder.special_ids)
        real = np.flatnonzero(is_word.ravel()[:: self._encoder.stride])
        chosen = real[noise.random(len(real)) < self._experiment.variants.token_noise]
        words[chosen] = words[noise.choice(real, len(chosen))]
        return batch._replace(input_ids=words.reshape(batch.input_ids.shape))

    def _sample_epoch(self, epoch: int) -> Samples:
        random = Random(f"{self._experiment.training.seed} epoch {epoch}")
        samples: Samples = []
        for name, rows in self._corpora.items():
            source = self._experiment.corpora[name]
            if source.repeat_harmless == 1:
                chosen = _repeated(rows, source.repeat, random)
            else:
                labelled = [row for row in rows if any(map(row.has, row.labels))]
                harmless = [row for row in rows if not any(map(row.has, row.labels))]
                chosen = _repeated(labelled, source.repeat, random)
                chosen += _repeated(harmless, source.repeat * source.repeat_harmless, random)
            samples += [(row, source.trust) for row in chosen]
        if self._experiment.training.sampling != "all":
            samples = self._resample(samples, random)
        random.shuffle(samples)
        return samples

    def _resample(self, samples: Samples, random: Random) -> Samples:
        """Upsample each class to the size of the largest, or downsample it to the smallest."""
        by_class = defaultdict(list)
        for pair in samples:
            by_class[self._task.class_index(pair[0])].append(pair)
        balanced = by_class.pop(None, [])
        sizes = list(map(len, by_class.values()))
        size = max(sizes) if self._experiment.training.sampling == "up" else min(sizes)
        for pairs in by_class.values():
            balanced += pairs * (size // len(pairs)) + random.sample(pairs, size % len(pairs))
        return balanced


def _repeated(rows: Sequence[Example], times: float, random: Random) -> list[Example]:
    copies, fraction = divmod(times, 1)
    return list(rows) * int(copies) + random.sample(list(rows), ceil(fraction * len(rows)))


def _group_targets(row: Example) -> list[int]:
    return [UNKNOWN if row.groups is None else int(group in row.groups) for group in TARGET_GROUPS]


def _marked_tokens(row: Example, offsets: Sequence[Offsets | None]) -> list[int] | None:
    if not row.rationale:
        return None
    starts = [word.start() for word in re.finditer(r"\S+", row.text)]
    return [
        int(bisect_right(starts, token[1] - 1) - 1 in row.rationale) if token else UNKNOWN
        for token in offsets
    ]
