"""The library's front door."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType

from tokenizers import Tokenizer

from biasly.detect.folder import TOKENIZER, damaged, open_model
from biasly.detect.judge import Judge
from biasly.detect.redact import REPLACEMENT, redact
from biasly.detect.runtime import Runtime
from biasly.detect.thresholds import override
from biasly.detect.verdict import Label, Verdict
from biasly.errors import BiaslyError

_MOST_THREADS_IN_A_WINDOW = 4  # its matrices are too small to share among more
_TEXTS_AHEAD_PER_THREAD = 32


class Detector:
    """Finds racist and sexist language. Load it once; threads may share it.

    `model` is a model folder or "hf:owner/name", and the bundled model if left out.
    `threads` is how many cores to use, and all of them if left out.
    `thresholds` replaces the model's own for the labels that it names: {"hate": 0.7}.
    """

    def __init__(
        self,
        *,
        model: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        thresholds: Mapping[str, float] | None = None,
    ) -> None:
        if threads is not None and (not isinstance(threads, int) or threads < 1):
            raise BiaslyError(f"threads is {threads!r}. Give a whole number, 1 or more.")
        self._threads = min(threads or _cores(), _cores())
        folder = open_model(model)
        chosen = MappingProxyType(override(folder.thresholds, thresholds or {}))
        try:
            tokenizer = Tokenizer.from_file(str(folder.path / TOKENIZER))
        except Exception as error:  # the library raises nothing narrower
            raise damaged(folder.path, f"{TOKENIZER} does not load ({error})") from error
        runtime = Runtime(folder, min(self._threads, _MOST_THREADS_IN_A_WINDOW))
        self._judge = Judge(folder, tokenizer, chosen, runtime)

    @property
    def model(self) -> str:
        """The id of the weights, as every verdict gives it."""
        return self._judge.folder.id

    @property
    def thresholds(self) -> Mapping[Label, float]:
        """The score at which each label is set."""
        return self._judge.thresholds

    def check(self, text: str) -> Verdict:
        """The verdict on one text of any length."""
        return self._judge(text)

    def check_many(self, texts: Iterable[str]) -> Iterator[Verdict]:
        """What `check` gives for each text, lazily and in order, with every core at work."""
        if isinstance(texts, str | bytes):
            raise TypeError("check_many takes an iterable of texts. For one text, call check.")
        return self._stream(iter(texts)) if self._threads > 1 else map(self._judge, texts)

    def redact(self, text: str, *, replacement: str = REPLACEMENT) -> str:
        """The text with each flagged passage replaced."""
        return redact(text, self.check(text).spans, replacement)

    def __repr__(self) -> str:
        return f"<Detector {self.model}, {self._threads} threads>"

    @cached_property
    def _one_core_judge(self) -> Judge:
        """A text on each core gets through more than all cores on each text."""
        return replace(self._judge, runtime=Runtime(self._judge.folder, threads=1))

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


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
