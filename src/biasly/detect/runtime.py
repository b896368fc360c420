"""Runs the model's graph. No window is padded, and no score depends on the rest of its batch."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, islice
from math import ceil
from typing import NamedTuple

import numpy as np
import onnxruntime

from biasly.detect.folder import BOUNDS, GRAPH, GROUPS, WORDS, ModelFolder, damaged
from biasly.errors import BiaslyError

_DECIMALS = 4
_MOST_THREADS = 4  # a window's matrices are too small to share among more
_BATCH_TOKENS = 512  # a larger batch outgrows the processor's cache

Tokens = tuple[int, ...]


class Reading(NamedTuple):
    scores: Mapping[str, float]  # by head
    tokens: Sequence[float] = ()  # from a model that explains: how much each carries
    groups: Sequence[float] = ()  # and the chance that each is a target


def usable_threads(wanted: int | None) -> int:
    if wanted is not None and (not isinstance(wanted, int) or wanted < 1):
        raise BiaslyError(f"threads is {wanted!r}. Give a whole number, 1 or more.")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(wanted or cores or 1, cores or 1)


class Runtime:
    """One ONNX Runtime session, which any number of threads may call at once."""

    def __init__(self, folder: ModelFolder, threads: int, short_cut: bool = True) -> None:
        self._folder = folder
        self._names = [*folder.heads, *((WORDS, GROUPS) if folder.explaining else ())]
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(threads, _MOST_THREADS)
        options.enable_mem_pattern = False  # it plans for one shape, and windows vary
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(
                folder.path / GRAPH, options, providers=["CPUExecutionProvider"]
            )
            self._no_exits = {
                given.name: np.zeros(given.shape, np.float32)
                for given in self._session.get_overridable_initializers()
                if given.name == BOUNDS and not short_cut
            }
            self.read([0] * folder.window.room)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise damaged(folder.path, f"{GRAPH} does not run ({error})") from error

    def read(self, tokens: Sequence[int]) -> Reading:
        return self._read_batch([tokens])[0]

    def read_many(self, windows: Iterable[Tokens]) -> dict[Tokens, Reading]:
        """Windows of one length share a batch, so that the weights are fetched once for all."""
        readings: dict[Tokens, Reading] = {}
        for length, group in groupby(sorted(set(windows), key=len), key=len):
            size = ceil(_BATCH_TOKENS / (length + 1)) if self._folder.batches else 1
            while batch := list(islice(group, size)):
                readings.update(zip(batch, self._read_batch(batch), strict=True))
        return readings

    def _read_batch(self, batch: Sequence[Sequence[int]]) -> list[Reading]:
        prefix, suffix = self._folder.window.prefix, self._folder.window.suffix
        input_ids = np.array([(*prefix, *tokens, *suffix) for tokens in batch], dtype=np.int64)
        inputs = {"input_ids": input_ids, "attention_mask": np.ones_like(input_ids)}
        outputs, heads = self._session.run(self._names, inputs | self._no_exits), self._folder.heads
        scores = [
            {head: round(value, _DECIMALS) for head, value in zip(heads, row, strict=True)}
            for row in zip(*(output.tolist() for output in outputs[: len(heads)]), strict=True)
        ]
        if not self._folder.explaining:
            return list(map(Reading, scores))
        weights, groups = outputs[len(heads) :]
        return list(map(Reading, scores, weights[:, len(prefix) :][:, : len(batch[0])], groups))
