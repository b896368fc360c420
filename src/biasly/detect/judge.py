"""From one text to its verdict."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain
from typing import Self

from tokenizers import Tokenizer

from biasly.detect import spans
from biasly.detect.explanation import explained
from biasly.detect.folder import TOKENIZER, ModelFolder, damaged
from biasly.detect.labels import LABELS, Label
from biasly.detect.language import foreign_language
from biasly.detect.markup import MARKUPS, Markup
from biasly.detect.policy import AlwaysFlag, NeverCount
from biasly.detect.preparation import Prepare, preparation
from biasly.detect.reader import Policy, ReadTokens, TextReader
from biasly.detect.runtime import Reading, Tokens
from biasly.detect.steps import Steps, finish
from biasly.detect.thresholds import labels_of, override
from biasly.detect.verdict import Scores, Span, Verdict
from biasly.detect.windows import Packer, Passage, tokens_of
from biasly.errors import BiaslyError

# Hate scores. Out of context a sentence must be plainly hateful, or long texts would be flagged.
_DOUBTFUL, _PLAIN = 0.15, 0.8
_LONG_TEXT = 1000  # characters. In a comment, a sentence's neighbours are its context.

ByHead = Mapping[str, float]
ReadMany = Callable[[Iterable[Tokens]], Mapping[Tokens, Reading]]


@dataclass(frozen=True, slots=True)
class Judge:
    folder: ModelFolder
    tokenizer: Tokenizer
    thresholds: Mapping[Label, float]
    policy: Policy
    read_tokens: ReadTokens
    prepare: Prepare

    @classmethod
    def of(
        cls,
        folder: ModelFolder,
        read_tokens: ReadTokens,
        always_flag: Iterable[str] = (),
        never_count: Iterable[str] = (),
    ) -> Self:
        try:
            tokenizer = Tokenizer.from_file(str(folder.path / TOKENIZER))
        except Exception as error:  # the library raises nothing narrower
            raise damaged(folder.path, f"{TOKENIZER} does not load ({error})") from error
        policy = Policy(AlwaysFlag(always_flag, tokenizer), NeverCount(never_count), "none")
        if policy.always_flag and "hate" not in folder.heads:
            raise BiaslyError("Terms to always flag need a model that scores hate. Use another.")
        return cls(
            folder,
            tokenizer,
            folder.thresholds,
            policy,
            read_tokens,
            preparation(folder.preparation),
        )

    def adjusted(self, thresholds: Mapping[str, float] | None, markup: Markup | None) -> Self:
        if markup is not None and markup not in MARKUPS:
            raise BiaslyError(f"markup is {markup!r}. Give one of: {', '.join(MARKUPS)}.")
        return replace(
            self,
            thresholds=override(self.thresholds, {} if thresholds is None else thresholds),
            policy=replace(self.policy, markup=markup or self.policy.markup),
        )

    def __call__(self, text: str) -> Verdict:
        return finish(self.steps(text))

    def steps(self, text: str) -> Steps[Verdict]:
        reader = TextReader(text, self.policy, self.read_tokens)
        return (yield from self._verdict(reader, self._windows(reader)))

    def score_steps(self, text: str) -> Steps[Scores]:
        """The verdict's scores, without the readings that finding its spans takes."""
        reader = TextReader(text, self.policy, self.read_tokens)
        return (yield from self._verdict(reader, self._windows(reader), finds_spans=False)).scores

    def together(self, texts: Sequence[str], read_many: ReadMany) -> list[Verdict]:
        """What a call gives for each text, with most of the reading done first, in batches."""
        known: dict[Tokens, Reading] = {}
        readers = [
            TextReader(text, self.policy, lambda some: known.get(some) or self.read_tokens(some))
            for text in texts
        ]
        by_text = [list(chain.from_iterable(self._windows(reader))) for reader in readers]
        windows = {tokens_of(window): window for own in by_text for window in own}
        known |= read_many(windows)
        known |= read_many(
            sentence.tokens
            for tokens, window in windows.items()
            if len(window) > 1 and self._flags(known[tokens].scores)
            for sentence in window
        )
        return [
            finish(self._verdict(reader, [own]))
            for reader, own in zip(readers, by_text, strict=True)
        ]

    def sentence_steps(self, text: str) -> Steps[list[Span]]:
        """Every sentence, scored by itself."""
        reader = TextReader(text, self.policy, self.read_tokens)
        scored = []
        for parts in self._sentences(reader):
            if parts:
                reading = reduce(_worse, (reader.read((part,)).scores for part in parts))
                scored.append(self._span(parts, reading, reader))
            yield
        return scored

    def _verdict(
        self, reader: TextReader, turns: Iterable[Iterable[Passage]], finds_spans: bool = True
    ) -> Steps[Verdict]:
        worst: ByHead | None = None
        found: list[Span] = []
        for windows in turns:
            for window in windows:
                reading = self._read_closely(window, reader)
                worst = _worse(worst, reading) if worst else reading
                if finds_spans and self._flags(reading):
                    found += self._spans(window, reader)
            yield
        notes = set(reader.notes)
        if worst and foreign_language(reader.counted):
            notes.add("not_english")
        labels = labels_of(worst, self.thresholds) if worst else ()
        reading = worst or {head: float(head == "confidence") for head in self.folder.heads}
        return Verdict(
            flagged="hate" in labels,
            labels=labels,
            scores=_scores(reading),
            severity=reading.get("severity"),
            confidence=reading.get("confidence"),
            spans=spans.merge(found),
            notes=tuple(sorted(notes)) or (() if worst else ("empty",)),
            model=self.folder.id,
        )

    def _sentences(self, reader: TextReader) -> Iterator[Passage]:
        return reader.sentences(self.tokenizer, self.folder.window.room, self.prepare)

    def _windows(self, reader: TextReader) -> Iterator[Iterable[Passage]]:
        """After each sentence, the windows that it completed."""
        packer = Packer(self.folder.window.room)
        yield from map(packer.add, self._sentences(reader))
        yield packer.rest()

    def _read_closely(self, window: Passage, reader: TextReader) -> ByHead:
        """Harmless neighbours can water a sentence down, so a doubtful window is read in parts."""
        reading = reader.read(window).scores
        if len(reader.counted) < _LONG_TEXT or not _DOUBTFUL <= reading.get("hate", 0) < _PLAIN:
            return reading
        alone = (reader.read((part,)).scores for part in window)
        return reduce(_worse, (one for one in alone if one["hate"] >= _PLAIN), reading)

    def _flags(self, reading: ByHead) -> bool:
        return "hate" in labels_of(reading, self.thresholds)

    def _spans(self, window: Passage, reader: TextReader) -> list[Span]:
        def is_flagged(passage: Passage) -> bool:
            return self._flags(reader.read(passage).scores)

        found = []
        for passage in spans.explain(window, is_flagged):
            span = self._span(passage, reader.read(passage).scores, reader)
            if rules := self.folder.explaining:
                span = explained(span, passage, reader, self.tokenizer, rules)
            found.append(span)
        return found

    def _span(self, passage: Passage, reading: ByHead, reader: TextReader) -> Span:
        start, end = reader.prose.locate(passage[0].start, passage[-1].end)
        return Span(start, end, labels_of(reading, self.thresholds), _scores(reading))


def _scores(reading: ByHead) -> Scores:
    return Scores(**{label: reading.get(label) for label in LABELS})


def _worse(first: ByHead, second: ByHead) -> ByHead:
    """Each label's higher score, with the severity and confidence of the graver reading."""
    graver = max(first, second, key=lambda reading: reading.get("severity", 0))
    return {**graver, **{name: max(first[name], second[name]) for name in LABELS if name in first}}
