"""Runs the model's graph.

Each window runs alone. Dynamic int8 takes its range from all that it is given, so in a batch
a neighbour would change a score.
"""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import onnxruntime

from biasly.detect.folder import BOUNDS, GRAPH, GROUPS, WORDS, ModelFolder, damaged
from biasly.errors import BiaslyError

_DECIMALS = 4
_MOST_THREADS = 4  # a window's matrices are too small to share among more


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
        window, heads = self._folder.window, self._folder.heads
        input_ids = np.array([(*window.prefix, *tokens, *window.suffix)], dtype=np.int64)
        inputs = {"input_ids": input_ids, "attention_mask": np.ones_like(input_ids)}
        outputs = self._session.run(self._names, inputs | self._no_exits)
        named = zip(heads, outputs, strict=False)
        scores = {head: round(output.item(), _DECIMALS) for head, output in named}
        if not self._folder.explaining:
            return Reading(scores)
        weights, groups = outputs[len(heads) :]
        return Reading(scores, weights[0, len(window.prefix) :][: len(tokens)], groups[0])
