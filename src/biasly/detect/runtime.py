"""Runs the model's graph. No window is padded, and no score depends on the rest of its batch."""

import ctypes
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from biasly.detect.folder import (
    BOUNDS,
    GRADES,
    GRAPH,
    GROUPS,
    WORDS,
    ModelFolder,
    damaged,
    open_model,
)
from biasly.errors import ModelError

_DECIMALS = 4
_MAX_SESSION_THREADS = 4  # a window's matrices are too small to share among more
_BATCH_TOKENS = 512  # a larger batch outgrows the processor's cache

Tokens = tuple[int, ...]
HeadScores = Mapping[str, float]
Loading = Future[onnxruntime.InferenceSession]


class PassageScores(NamedTuple):
    scores: HeadScores
    tokens: Sequence[float] = ()  # from a model that explains: the weight of each token
    groups: Sequence[float] = ()  # and the probability that each group is a target


# One for each sentence or, from a model with no separator, one for the whole window.
WindowScores = Sequence[PassageScores]


def max_scores(first: HeadScores, second: HeadScores) -> HeadScores:
    """Each label's higher score, with the severity and confidence of the graver of the two."""
    graver = max(first, second, key=lambda scores: scores.get("severity", 0))
    return {
        head: graver[head] if head in GRADES else max(first[head], second[head]) for head in first
    }


class Runtime:
    """A model's ONNX Runtime sessions, which any number of threads may call at once."""

    def __init__(self, folder: ModelFolder, threads: int, loading: Loading | None = None) -> None:
        self._folder, self.threads = folder, threads
        self._outputs = [*folder.heads, *((WORDS, GROUPS) if folder.explaining else ())]
        self._sessions: dict[tuple[int, int], onnxruntime.InferenceSession] = {}
        try:
            session = loading.result() if loading else load_session(folder.path / GRAPH, threads)
            self._sessions[os.getpid(), threads] = session
            self._closed_exits = closed_exits(session)
            self.score([(0,) * folder.window.capacity])
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise damaged(folder.path, f"{GRAPH} does not run ({error})") from error

    def __del__(self) -> None:
        # Freeing a session joins its threads, and a forked child has none of its parent's.
        for (pid, _), session in self._sessions.items():
            if pid != os.getpid():
                ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))

    def batch_size(self, length: int) -> int:
        """How many windows of this length may share a batch, which fetches the weights once."""
        return ceil(_BATCH_TOKENS / (length + 1)) if self._folder.batches else 1

    def score(
        self, batch: Sequence[Tokens], short_cut: bool = True, all_cores: bool = True
    ) -> list[WindowScores]:
        """The scores of windows of one length, which are the same on any number of cores."""
        prefix, suffix = self._folder.window.prefix, self._folder.window.suffix
        input_ids = np.array([(*prefix, *tokens, *suffix) for tokens in batch], dtype=np.int64)
        inputs = {"input_ids": input_ids, "attention_mask": np.ones(input_ids.shape, np.int64)}
        session, heads = self.session(self.threads if all_cores else 1), self._folder.heads
        outputs = session.run(self._outputs, inputs if short_cut else inputs | self._closed_exits)
        table, explanations = np.array(outputs[: len(heads)], float), outputs[len(heads) :]
        table, separator = table.round(_DECIMALS).T, self._folder.window.separator

        def passage(text: int, start: int, end: int) -> PassageScores:
            at = (text,) if separator is None else (text, end - 1)
            scores = dict(zip(heads, table[at[::-1]].tolist(), strict=True))
            if not explanations:
                return PassageScores(scores)
            return PassageScores(scores, explanations[0][text, start:end], explanations[1][at])

        def passages(text: int, tokens: Tokens) -> WindowScores:
            ends = [at for at, token in enumerate(tokens, len(prefix) + 1) if token == separator]
            bounds = pairwise([len(prefix), *(ends or [len(prefix) + len(tokens)])])
            return [passage(text, start, end) for start, end in bounds]

        return [passages(text, tokens) for text, tokens in enumerate(batch)]

    def session(self, threads: int) -> onnxruntime.InferenceSession:
        """This process's session for that many threads, which is loaded at its first use."""
        key = os.getpid(), threads
        if key not in self._sessions:
            if open_model(self._folder.path).id != self._folder.id:
                raise ModelError(
                    f"The model at {self._folder.path} was replaced while in use. Load it again."
                )
            self._sessions[key] = load_session(self._folder.path / GRAPH, threads)
        return self._sessions[key]


def start_loading(folder: ModelFolder, threads: int, pool: Executor) -> Loading | None:
    """ONNX Runtime lets other threads run while it loads a graph."""
    try:
        return pool.submit(load_session, folder.path / GRAPH, threads)
    except RuntimeError:  # Python is exiting, and starts no more threads
        return None


def load_session(graph: Path | bytes, threads: int) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(threads, _MAX_SESSION_THREADS)
    options.enable_mem_pattern = False  # it plans for one shape, and windows vary
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def closed_exits(session: onnxruntime.InferenceSession) -> dict[str, NDArray[np.float32]]:
    """The input that sends every window through the whole model, if it has exits."""
    return {
        given.name: np.zeros(given.shape, np.float32)
        for given in session.get_overridable_initializers()
        if given.name == BOUNDS
    }
