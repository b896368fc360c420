"""The library's front door."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType

from biasly.detect.folder import open_model
from biasly.detect.judge import Judge
from biasly.detect.labels import Label
from biasly.detect.markup import Markup
from biasly.detect.redact import REPLACEMENT, redact
from biasly.detect.runtime import Runtime, usable_threads
from biasly.detect.stream import group_size, streamed
from biasly.detect.verdict import Verdict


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
        self._runtime = Runtime(folder, self._threads, short_cut)
        judge = Judge.of(folder, self._runtime.read, always_flag, never_count)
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
        size = group_size(texts, self._threads)
        if size == self._threads == 1:
            return map(self._judge, texts)
        return self._stream(iter(texts), size)

    def redact(self, text: str, *, replacement: str = REPLACEMENT) -> str:
        """The text with each flagged passage replaced."""
        return redact(text, self.check(text).spans, replacement, self._judge.policy.markup)

    def __repr__(self) -> str:
        return f"<Detector {self.model}, {self._threads} threads>"

    @cached_property
    def _one_core(self) -> Runtime:
        """Texts on each core get through faster than all cores on each text."""
        return Runtime(self._judge.folder, 1, self._short_cut)

    def _stream(self, texts: Iterator[str], size: int) -> Iterator[Verdict]:
        runtime = self._one_core if self._threads > 1 else self._runtime
        judge = replace(self._judge, read_tokens=runtime.read)

        def check(group: list[str]) -> list[Verdict]:
            # Alone, a long text is read window by window, in little memory.
            return judge.together(group, runtime.read_many) if group[1:] else [judge(group[0])]

        yield from streamed(check, texts, size, self._threads)
