"""From one text to its verdict, as steps that yield windows and receive their scores."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Self

from tokenizers import Tokenizer

from biasly.detect import spans
from biasly.detect.batcher import Steps
from biasly.detect.document import Document
from biasly.detect.explanation import explained
from biasly.detect.folder import TOKENIZER, ModelFolder, damaged
from biasly.detect.labels import FLAGGING_LABEL
from biasly.detect.language import UNDETERMINED, detect_language
from biasly.detect.markup import MARKUPS, Markup
from biasly.detect.policy import AlwaysFlag, NeverCount, Policy
from biasly.detect.preparation import Prepare, preparation
from biasly.detect.rereading import reread
from biasly.detect.runtime import HeadScores, PassageScores, max_scores
from biasly.detect.thresholds import Thresholds, checked_flag_on
from biasly.detect.verdict import Scores, Span, Verdict
from biasly.detect.windows import Packer, Passage
from biasly.errors import BiaslyError

_SENTENCES_PER_STEP = 32  # so that a long text takes little memory, and gives way to others


@dataclass(slots=True)
class Findings:
    """What a text's windows have shown so far."""

    highest: HeadScores | None = None
    spans: list[Span] = field(default_factory=list)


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
        flag_on: Iterable[str] | None = None,
    ) -> Self:
        try:
            tokenizer = Tokenizer.from_file(str(folder.path / TOKENIZER))
        except Exception as error:  # the library raises nothing narrower
            raise damaged(folder.path, f"{TOKENIZER} does not load ({error})") from error
        policy = Policy(AlwaysFlag(always_flag, tokenizer), NeverCount(never_count), "none")
        if policy.always_flag and FLAGGING_LABEL not in folder.labels:
            raise BiaslyError("Terms to always flag need a model that scores hate. Use another.")
        thresholds = Thresholds(folder, checked_flag_on(flag_on, folder))
        if policy.always_flag and FLAGGING_LABEL not in thresholds.flag_on:
            raise BiaslyError(
                "Terms to always flag count as hate. Add hate to the labels that flag."
            )
        return cls(
            folder, tokenizer, preparation(folder.preparation), thresholds, policy, short_cut
        )

    def adjusted(self, thresholds: Mapping[str, float] | None, markup: Markup | None) -> Self:
        if markup is not None and markup not in MARKUPS:
            raise BiaslyError(f"markup is {markup!r}. Give one of: {', '.join(MARKUPS)}.")
        if thresholds is not None:
            self = replace(self, thresholds=self.thresholds.overridden(thresholds))
        return replace(self, policy=replace(self.policy, markup=markup)) if markup else self

    def steps(self, text: str) -> Steps[Verdict]:
        document, findings = self.document(text), Findings()
        for windows in self._windows(document):
            yield from self.judge(document, windows, findings)
        return self.verdict(document, findings)

    def judge(self, document: Document, windows: list[Passage], findings: Findings) -> Steps[None]:
        """Add these windows' scores and flagged passages to the findings."""
        for passage, scored in (yield from document.score(windows, pause=True)):
            scores, flagged = scored.scores, [(passage, scored)]
            if self.folder.window.separator is None:
                scores, flagged = yield from reread(
                    document, passage, scores, self.folder.rereading, self.thresholds
                )
            findings.highest = max_scores(findings.highest, scores) if findings.highest else scores
            if self.thresholds.flags(scores):
                findings.spans += (self._explained_span(document, *one) for one in flagged)

    def verdict(self, document: Document, findings: Findings) -> Verdict:
        found = spans.merge(findings.spans)
        return spans.including_spans(self._verdict(document, findings.highest, found))

    def sentence_steps(self, text: str) -> Steps[tuple[Span, ...]]:
        """Every sentence with its scores: in its context, if the model can give those."""
        document, found = self.document(text), []
        for windows in self._windows(document):
            if self.folder.window.separator is None:
                windows = [(sentence,) for window in windows for sentence in window]
            for passage, scored in (yield from document.score(windows, pause=True)):
                found.append(self._span(document, passage, scored.scores))
        return spans.merge(found)

    def document(self, text: str) -> Document:
        return Document(text, self.policy, self.short_cut and self.thresholds.allow_exits)

    def sentences(self, document: Document) -> Iterator[Passage]:
        return document.sentences(self.folder, self.tokenizer, self.prepare)

    def _windows(self, document: Document) -> Iterator[list[Passage]]:
        """For each group of sentences, the windows that it completes."""
        packer = Packer(self.folder.window.capacity)
        remaining = self.sentences(document)
        while sentences := list(islice(remaining, _SENTENCES_PER_STEP)):
            windows = list(packer.add(chain.from_iterable(sentences)))
            is_last = len(sentences) < _SENTENCES_PER_STEP
            yield windows + packer.flush() if is_last else windows
        yield from filter(None, [packer.flush()])

    def _explained_span(self, document: Document, passage: Passage, scored: PassageScores) -> Span:
        span = self._span(document, passage, scored.scores)
        if rules := self.folder.explaining:
            return explained(span, passage, scored, document, self.tokenizer, rules)
        return span

    def _span(self, document: Document, passage: Passage, scores: HeadScores) -> Span:
        start, end = document.prose.locate(passage[0].start, passage[-1].end)
        return Span(start, end, self.thresholds.labels(scores), self._label_scores(scores))

    def _verdict(
        self, document: Document, scores: HeadScores | None, found: tuple[Span, ...]
    ) -> Verdict:
        notes, labels = document.notes, self.thresholds.labels(scores) if scores else ()
        language = None
        if not scores:
            notes = (notes or {"empty"}) | {f"{kind}_skipped" for kind in document.prose.skipped}
            scores = {head: float(head == "confidence") for head in self.folder.heads}
        elif (language := detect_language(document.text)) and language != "en":
            if not self.folder.languages:
                notes.add("not_english")
            elif language not in (*self.folder.languages, UNDETERMINED):
                notes.add("unsupported_language")
        return Verdict(
            flagged=self.thresholds.any_flags(labels),
            labels=labels,
            scores=self._label_scores(scores),
            severity=scores.get("severity"),
            confidence=scores.get("confidence"),
            spans=found,
            notes=tuple(sorted(notes)),
            model=self.folder.id,
            language=None if language == UNDETERMINED else language,
        )

    def _label_scores(self, scores: HeadScores) -> Scores:
        return Scores(**{label: scores[label] for label in self.folder.labels})
