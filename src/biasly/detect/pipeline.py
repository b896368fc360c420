"""From one text to its verdict, as steps that yield windows and receive their scores."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain, islice
from typing import Self

from tokenizers import Tokenizer

from biasly.detect import spans
from biasly.detect.batcher import Steps
from biasly.detect.document import Document
from biasly.detect.explanation import explained
from biasly.detect.folder import GRADES, TOKENIZER, ModelFolder, damaged
from biasly.detect.labels import FLAGGING_LABEL
from biasly.detect.language import foreign_language
from biasly.detect.markup import MARKUPS, Markup
from biasly.detect.policy import AlwaysFlag, NeverCount, Policy
from biasly.detect.preparation import Prepare, preparation
from biasly.detect.thresholds import Thresholds
from biasly.detect.verdict import Scores, Span, Verdict
from biasly.detect.windows import Packer, Passage
from biasly.errors import BiaslyError

_SENTENCES_PER_STEP = 32  # so that a long text takes little memory, and gives way to others

HeadScores = Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Pipeline:
    folder: ModelFolder
    tokenizer: Tokenizer
    prepare: Prepare
    thresholds: Thresholds
    policy: Policy
    short_cut: bool

    @classmethod
    def load(
        cls,
        folder: ModelFolder,
        always_flag: Iterable[str] = (),
        never_count: Iterable[str] = (),
        short_cut: bool = True,
    ) -> Self:
        try:
            tokenizer = Tokenizer.from_file(str(folder.path / TOKENIZER))
        except Exception as error:  # the library raises nothing narrower
            raise damaged(folder.path, f"{TOKENIZER} does not load ({error})") from error
        policy = Policy(AlwaysFlag(always_flag, tokenizer), NeverCount(never_count), "none")
        if policy.always_flag and FLAGGING_LABEL not in folder.labels:
            raise BiaslyError("Terms to always flag need a model that scores hate. Use another.")
        prepare = preparation(folder.preparation)
        return cls(folder, tokenizer, prepare, Thresholds(folder), policy, short_cut)

    def adjusted(self, thresholds: Mapping[str, float] | None, markup: Markup | None) -> Self:
        if markup is not None and markup not in MARKUPS:
            raise BiaslyError(f"markup is {markup!r}. Give one of: {', '.join(MARKUPS)}.")
        if thresholds is not None:
            self = replace(self, thresholds=self.thresholds.overridden(thresholds))
        return replace(self, policy=replace(self.policy, markup=markup)) if markup else self

    def steps(self, text: str) -> Steps[Verdict]:
        document = self.document(text)
        highest: HeadScores | None = None
        found: list[Span] = []
        for windows in self._windows(document):
            scored = yield from document.score(windows, pause=True)
            for window, (scores, _, _) in zip(windows, scored, strict=True):
                scores = yield from self._undiluted(document, window, scores)
                highest = _max(highest, scores) if highest else scores
                if self.thresholds.flags(scores):
                    found += yield from self._spans(document, window)
        return spans.including_spans(self._verdict(document, highest, spans.merge(found)))

    def sentence_steps(self, text: str) -> Steps[list[Span]]:
        """Every sentence, scored by itself."""
        document, found = self.document(text), []
        for sentences in self._sentence_groups(document):
            parts = [(part,) for sentence in sentences for part in sentence]
            scored = iter((yield from document.score(parts, pause=True)))
            for sentence in filter(None, sentences):
                scores = reduce(_max, (part.scores for part in islice(scored, len(sentence))))
                found.append(self._span(document, sentence, scores))
        return found

    def document(self, text: str) -> Document:
        return Document(text, self.policy, self.short_cut and self.thresholds.allow_exits)

    def sentences(self, document: Document) -> Iterator[Passage]:
        return document.sentences(self.tokenizer, self.folder.window.capacity, self.prepare)

    def _sentence_groups(self, document: Document) -> Iterator[list[Passage]]:
        sentences = self.sentences(document)
        return iter(lambda: list(islice(sentences, _SENTENCES_PER_STEP)), [])

    def _windows(self, document: Document) -> Iterator[list[Passage]]:
        """For each group of sentences, the windows that it completes."""
        packer = Packer(self.folder.window.capacity)
        for sentences in self._sentence_groups(document):
            windows = list(packer.add(chain.from_iterable(sentences)))
            is_last = len(sentences) < _SENTENCES_PER_STEP
            yield windows + packer.flush() if is_last else windows
        yield from filter(None, [packer.flush()])

    def _undiluted(
        self, document: Document, window: Passage, scores: HeadScores
    ) -> Steps[HeadScores]:
        """Harmless neighbours can dilute a sentence, so a doubtful window is rescored in parts."""
        rule, hate = self.folder.rereading, scores.get(FLAGGING_LABEL, -1)
        if len(document.text) < rule.long_text or not rule.doubtful <= hate < rule.plain:
            return scores
        alone = yield from document.score([(sentence,) for sentence in window])
        plain = (one.scores for one in alone if one.scores[FLAGGING_LABEL] >= rule.plain)
        return reduce(_max, plain, scores)

    def _spans(self, document: Document, window: Passage) -> Steps[list[Span]]:
        def flags(passages: list[Passage]) -> Steps[list[bool]]:
            scored = yield from document.score(passages)
            return [self.thresholds.flags(one.scores) for one in scored]

        passages, found = (yield from spans.narrow(window, flags)), []
        for passage, scored in zip(passages, (yield from document.score(passages)), strict=True):
            span = self._span(document, passage, scored.scores)
            if rules := self.folder.explaining:
                span = explained(span, passage, scored, document, self.tokenizer, rules)
            found.append(span)
        return found

    def _span(self, document: Document, passage: Passage, scores: HeadScores) -> Span:
        start, end = document.prose.locate(passage[0].start, passage[-1].end)
        return Span(start, end, self.thresholds.labels(scores), self._label_scores(scores))

    def _verdict(
        self, document: Document, scores: HeadScores | None, found: tuple[Span, ...]
    ) -> Verdict:
        notes, labels = set(document.notes), self.thresholds.labels(scores) if scores else ()
        if not scores:
            notes = (notes or {"empty"}) | {f"{kind}_skipped" for kind in document.prose.skipped}
            scores = {head: float(head == "confidence") for head in self.folder.heads}
        elif foreign_language(document.text):
            notes.add("not_english")
        return Verdict(
            flagged=FLAGGING_LABEL in labels,
            labels=labels,
            scores=self._label_scores(scores),
            severity=scores.get("severity"),
            confidence=scores.get("confidence"),
            spans=found,
            notes=tuple(sorted(notes)),
            model=self.folder.id,
        )

    def _label_scores(self, scores: HeadScores) -> Scores:
        return Scores(**{label: scores[label] for label in self.folder.labels})


def _max(first: HeadScores, second: HeadScores) -> HeadScores:
    """Each label's higher score, with the severity and confidence of the graver of the two."""
    graver = max(first, second, key=lambda scores: scores.get("severity", 0))
    return {
        head: graver[head] if head in GRADES else max(first[head], second[head]) for head in first
    }
