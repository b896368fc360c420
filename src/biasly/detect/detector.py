"""The library's front door."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType

from biasly.detect.folder import open_model
from biasly.detect.judge import Judge
from biasly.detect.markup import Markup
from biasly.detect.redact import REPLACEMENT, redact
from biasly.detect.runtime import Runtime, usable_threads
from biasly.detect.verdict import Label, Verdict

_TEXTS_AHEAD_PER_THREAD = 32


class Detector:
    """Finds racist and sexist language. Load it once; threads may share it.

    `model` is a model folder or "hf:owner/name", and the bundled model if left out.
    `threads` is how many cores to use, and all of them if left out.
    `thresholds` replaces the model's own for the labels that it names: {"hate": 0.7}.
    `always_flag` and `never_count` are lists of your own words and phrases.
    `markup` is "html" or "markdown" to skip a text's tags, code and quoted replies.
    `short_cut` lets plainly harmless text skip most of a model that has early exits.
    """

    def __init__(
        self,
        *,
        model: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        thresholds: Mapping[str, float] | None = None,
        always_flag: Iterable[str] = (),
        never_count: Iterable[str] = (),
        markup: Markup = "none",
        short_cut: bool = True,
    ) -> None:
        self._threads, self._short_cut = usable_threads(threads), short_cut
        folder = open_model(model)
        runtime = Runtime(folder, self._threads, short_cut)
        judge = Judge.of(folder, runtime.read, always_flag, never_count)
        self._judge = judge.adjusted(thresholds, markup)

    @property
    def model(self) -> str:
        """The id of the weights, as every verdict gives it."""
        return self._judge.folder.id

    @property
    def thresholds(self) -> Mapping[Label, float]:
        """The score at which each label is set."""
        return MappingProxyType(self._judge.thresholds)

    def check(self, text: str) -> Verdict:
        """The verdict on one text of any length."""
        return self._judge(text)

    def check_many(self, texts: Iterable[str]) -> Iterator[Verdict]:
        """What `check` gives for each text, lazily and in order, with every core at work."""
        if isinstance(texts, str | bytes):
            raise TypeError("check_many takes an iterable of texts. For one text, call check.")
        if isinstance(texts, Mapping) or hasattr(texts, "columns"):  # these would give their keys
            raise TypeError('check_many takes texts, not a table. Give one column: table["text"].')
        return self._stream(iter(texts)) if self._threads > 1 else map(self._judge, texts)

    def redact(self, text: str, *, replacement: str = REPLACEMENT) -> str:
        """The text with each flagged passage replaced."""
        return redact(text, self.check(text).spans, replacement, self._judge.policy.markup)

    def __repr__(self) -> str:
        return f"<Detector {self.model}, {self._threads} threads>"

    @cached_property
    def _one_core_judge(self) -> Judge:
        """A text on each core gets through more than all cores on each text."""
        runtime = Runtime(self._judge.folder, 1, self._short_cut)
        return replace(self._judge, read_tokens=runtime.read)

    def _stream(self, texts: Iterator[str]) -> Iterator[Verdict]:
        pending: deque[Future[Verdict]] = deque()
        pool = ThreadPoolExecutor(self._threads, thread_name_prefix="biasly")
        try:
            for future in _submitted(pool, self._one_core_judge, texts):
                pending.append(future)
                if len(pending) >= _TEXTS_AHEAD_PER_THREAD * self._threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _submitted(
    pool: ThreadPoolExecutor, judge: Judge, texts: Iterator[str]
) -> Iterator[Future[Verdict]]:
    """If `texts` fails, its error waits its turn behind the verdicts already under way."""
    try:
        for text in texts:
            yield pool.submit(judge, text)
    except Exception as error:
        failed: Future[Verdict] = Future()
        failed.set_exception(error)
        yield failed
