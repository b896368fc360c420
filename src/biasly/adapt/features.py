"""What a correction to the head reads: the features of each sentence, from the whole model."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from biasly.adapt.graph import Graph
from biasly.detect.detector import Detector
from biasly.detect.folder import FEATURE_COUNT, FEATURES
from biasly.detect.labels import Label
from biasly.detect.pipeline import Pipeline
from biasly.detect.runtime import Tokens, closed_exits, load_session
from biasly.detect.windows import Packer, tokens_of

Floats = NDArray[np.floating[Any]]
Booleans = NDArray[np.bool_]

_MAX_LOGIT = 20.0


def sigmoid(logits: Floats) -> Floats:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


def logit(scores: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(scores) - np.log1p(-scores)).clip(-_MAX_LOGIT, _MAX_LOGIT)


@dataclass(frozen=True)
class Sentences:
    """The sentences of some texts, in order, as they bear on one label. Each text has some."""

    features: Floats  # [sentences, features]: the logits, and two layers' mean states
    logits: Floats  # the label's own
    parent_scores: Floats  # these multiply the label's sigmoid, and are 1 if it has no parent
    counts: NDArray[np.intp]  # [texts]
    logit_count: int  # how many of the features are logits

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        return np.asarray(self.counts.cumsum() - self.counts)

    def highest(self, values: Floats) -> Floats:
        """For each text, the highest of its sentences' values."""
        return np.maximum.reduceat(values, self.starts)

    def scores(self, moves: Floats | float = 0) -> Floats:
        """Each sentence's score, with these added to the logits."""
        return self.parent_scores * sigmoid(self.logits + moves)

    def text_scores(self, moves: Floats | float = 0) -> Floats:
        """Each text's score, as a verdict gives it."""
        return self.highest(self.scores(moves)).round(4)

    def take(self, texts: Booleans) -> Self:
        kept = texts.repeat(self.counts)
        parts = self.features[kept], self.logits[kept], self.parent_scores[kept]
        return type(self)(*parts, self.counts[texts], self.logit_count)


class FeatureReader:
    """For a model whose graph takes a correction to the label."""

    def __init__(self, detector: Detector, label: Label, column: int) -> None:
        self._pipeline, self._threads, self._column = detector.pipeline, detector.threads, column
        folder = self._pipeline.folder
        graph, parent = Graph(folder), folder.labels[label].parent
        self._logit_count = graph.correction.shape[1]
        graph.constant(FEATURE_COUNT, "<i8", 1)[:] = len(graph.correction) - 2
        self._session = load_session(bytes(graph.data), threads=1)
        self._outputs = [FEATURES, *([parent] if parent in folder.labels else [])]
        self._closed_exits = closed_exits(self._session)

    def read(self, texts: Sequence[str]) -> Iterator[Floats]:
        """For each text, a row for each sentence: its features, then its parent's score."""
        with ThreadPoolExecutor(self._threads) as pool:
            yield from pool.map(self._read_text, texts)

    def joined(self, read: Sequence[Floats]) -> Sentences:
        rows, counts = np.concatenate(read), np.array(list(map(len, read)))
        logits, parent_scores = rows[:, self._column].astype(float), rows[:, -1].astype(float)
        return Sentences(rows[:, :-1], logits, parent_scores, counts, self._logit_count)

    def _read_text(self, text: str) -> Floats:
        return np.concatenate(list(map(self._read_window, windows_of(text, self._pipeline))))

    def _read_window(self, tokens: Tokens) -> Floats:
        shape = self._pipeline.folder.window
        ids = np.array([(*shape.prefix, *tokens, *shape.suffix)], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids)} | self._closed_exits
        features, *parent = self._session.run(self._outputs, inputs)
        ends = ids == shape.separator
        scores = parent[0][ends] if parent else np.ones(ends.sum(), np.float32)
        return np.column_stack([features[ends], scores])


def windows_of(text: str, pipeline: Pipeline) -> list[Tokens]:
    packer = Packer(pipeline.folder.window.capacity)
    sentences = chain.from_iterable(pipeline.sentences(pipeline.document(text)))
    return list(map(tokens_of, [*packer.add(sentences), *packer.flush()]))
