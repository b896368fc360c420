"""The library's entry point."""

import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from types import MappingProxyType
from typing import Any

from biasly.detect.batcher import Batcher, Flow
from biasly.detect.cpu import usable_threads
from biasly.detect.folder import HUB, read_config, verified
from biasly.detect.guard import Guard, Pace
from biasly.detect.labels import Label
from biasly.detect.markup import Markup
from biasly.detect.pipeline import Pipeline
from biasly.detect.redact import REPLACEMENT, redact
from biasly.detect.runtime import Runtime, start_loading
from biasly.detect.stream import is_live, streamed
from biasly.detect.verdict import Verdict


class Detector:
    """Finds hate, threats and abuse. Load it once: threads may share it, and it pickles.

    `model` is a model folder or "hf:owner/name", and the bundled model if left out.
    `threads` is how many cores to use, and all of them if left out.
    `thresholds` replaces the model's own for the labels that it names: {"hate": 0.7}.
    Raising hate's raises those of racism and sexism too, unless they are named.
    `flag_on` is the labels that flag a text: hate and threat, if left out.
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
        flag_on: Iterable[str] | None = None,
    ) -> None:
        self.threads = usable_threads(threads)
        folder = read_config(model)
        with ThreadPoolExecutor(1) as pool:
            loading = start_loading(folder, self.threads, pool)
            pipeline = Pipeline.load(verified(folder), always_flag, never_count, short_cut, flag_on)
        # The server submits its requests' steps to the batcher. These two are not public.
        self.pipeline = pipeline.adjusted(thresholds, markup)
        self.batcher = Batcher(Runtime(folder, self.threads, loading))
        self._settings = {
            # A folder's path holds in any working directory, and the others on any machine.
            "model": model if model is None or str(model).startswith(HUB) else folder.path,
            "threads": threads,
            "thresholds": dict(thresholds or {}),
            "always_flag": pipeline.policy.always_flag.terms,
            "never_count": pipeline.policy.never_count.terms,
            "markup": markup,
            "short_cut": short_cut,
            "flag_on": None if flag_on is None else pipeline.thresholds.flag_on,
        }

    @property
    def model(self) -> str:
        """The id of the weights, as every verdict gives it."""
        return self.pipeline.folder.id

    @property
    def thresholds(self) -> Mapping[Label, float]:
        """The score at which each label is set."""
        return MappingProxyType(self.pipeline.thresholds.by_label)

    @property
    def flag_on(self) -> tuple[Label, ...]:
        """The labels that set a verdict's `flagged`."""
        return self.pipeline.thresholds.flag_on

    def check(self, text: str) -> Verdict:
        """The verdict on one text of any length."""
        return self.batcher.run(self.pipeline.steps(text))

    def check_many(self, texts: Iterable[str]) -> Iterator[Verdict]:
        """What `check` gives for each text, lazily and in order, with every core at work."""
        if isinstance(texts, str | bytes):
            raise TypeError("check_many takes an iterable of texts. For one text, call check.")
        if isinstance(texts, Mapping) or hasattr(texts, "columns"):  # these would give their keys
            raise TypeError('check_many takes texts, not a table. Give one column: table["text"].')
        if self.threads == 1 and is_live(texts):
            return map(self.check, texts)
        flow = Flow()

        def submit(group: list[str]) -> Future[list[Verdict]]:
            return self.batcher.submit(list(map(self.pipeline.steps, group)), flow)

        return streamed(submit, iter(texts), is_live(texts), self.threads)

    def guard(self, *, pace: Pace = "steady") -> Guard:
        """A guard for one text that arrives in chunks, such as a language model's reply.

        `pace` is how soon it releases plainly harmless sentences. "eager" judges each as it ends,
        at several times the cost. "strict" waits until no later sentence can change its score.
        """
        return Guard(self.pipeline, self.batcher, pace)

    def redact(self, text: str, *, replacement: str = REPLACEMENT) -> str:
        """The text with each flagged passage replaced."""
        return redact(text, self.check(text).spans, replacement, self.pipeline.policy.markup)

    def __repr__(self) -> str:
        return f"<Detector {self.model}, {self.threads} threads>"

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds no weights. The id makes a cache that hashes it notice new ones."""
        return {"settings": self._settings, "id": self.model}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Detector.__init__(self, **state["settings"])
