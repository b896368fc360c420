"""From one text to its verdict."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from tokenizers import Tokenizer

from biasly.detect import spans
from biasly.detect.folder import ModelFolder
from biasly.detect.language import is_not_english
from biasly.detect.runtime import Reading, Runtime
from biasly.detect.thresholds import labels_of
from biasly.detect.verdict import LABELS, Label, Scores, Span, Verdict
from biasly.detect.windows import Passage, pack, tokenise

_REMEMBERED_PASSAGES = 512


@dataclass(frozen=True, slots=True)
class Judge:
    folder: ModelFolder
    tokenizer: Tokenizer
    thresholds: Mapping[Label, float]
    runtime: Runtime

    def __call__(self, text: str) -> Verdict:
        if not isinstance(text, str):
            raise TypeError(
                f"A text must be a str, not {type(text).__name__}. "
                'Decode bytes first, and pass "" for a missing value.'
            )
        # The search for spans asks about the same sentences again.
        read_tokens = lru_cache(_REMEMBERED_PASSAGES)(self.runtime.read)

        def read(passage: Passage) -> Reading:
            return read_tokens(tuple(chain.from_iterable(part.tokens for part in passage)))

        worst: Reading | None = None
        found: list[Span] = []
        room = self.folder.window.room
        for window in pack(tokenise(text, self.tokenizer, room), room):
            reading = read(window)
            worst = _worse(worst, reading) if worst else reading
            if self._flags(reading):
                found += self._spans(window, read)
        if worst is None:
            harmless = {head: float(head == "confidence") for head in self.folder.heads}
            return self._verdict(harmless, (), (), ("empty",))
        notes = ("not_english",) if is_not_english(text) else ()
        return self._verdict(worst, labels_of(worst, self.thresholds), spans.merge(found), notes)

    def _flags(self, reading: Reading) -> bool:
        return "hate" in labels_of(reading, self.thresholds)

    def _spans(self, window: Passage, read: Callable[[Passage], Reading]) -> list[Span]:
        return [
            Span(
                passage[0].start,
                passage[-1].end,
                labels_of(read(passage), self.thresholds),
                _scores(read(passage)),
            )
            for passage in spans.explain(window, lambda passage: self._flags(read(passage)))
        ]

    def _verdict(
        self,
        reading: Reading,
        labels: tuple[Label, ...],
        found: tuple[Span, ...],
        notes: tuple[str, ...],
    ) -> Verdict:
        return Verdict(
            flagged="hate" in labels,
            labels=labels,
            scores=_scores(reading),
            severity=reading.get("severity"),
            confidence=reading.get("confidence"),
            spans=found,
            notes=notes,
            model=self.folder.id,
        )


def _scores(reading: Reading) -> Scores:
    return Scores(*map(reading.get, LABELS))


def _worse(first: Reading, second: Reading) -> Reading:
    """Each label's higher score, with the severity and confidence of the graver reading."""
    graver = max(first, second, key=lambda reading: reading.get("severity", 0))
    return {**graver, **{name: max(first[name], second[name]) for name in LABELS if name in first}}
