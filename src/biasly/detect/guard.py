"""Holds back a text that arrives in chunks, and releases each sentence once it is judged.

Only the windows that `check` would score can flag the text, so the two always agree. A window
takes up to a hundred words to fill, so the guard also previews the open one. A preview releases
plainly harmless sentences and holds the others, since what follows may yet clear them.
"""

from collections import deque
from collections.abc import AsyncIterable, AsyncIterator, Collection, Iterable, Iterator
from typing import Literal, get_args

from biasly.detect.batcher import Batcher, Steps
from biasly.detect.pipeline import Findings, Pipeline
from biasly.detect.sentences import Offsets, Splitter
from biasly.detect.verdict import Verdict
from biasly.detect.windows import Packer, Passage, Sentence, tokens_of
from biasly.errors import BiaslyError

Pace = Literal["eager", "steady", "strict"]
PACES: tuple[Pace, ...] = get_args(Pace)

_PLAIN = 0.3  # a sentence is plainly harmless if it scores below this share of each threshold
# A steady guard previews a window each time that it triples, unless it is about to close. The
# previews of a full window then hold fewer tokens than the window itself.
_GROWTH, _NEARLY_FULL = 3, 2 / 3


class Guard:
    """Guards one text. Get it from `Detector.guard`.

    `verdict` is None until the text ends or is flagged. After a flag, nothing more is released.
    """

    def __init__(self, pipeline: Pipeline, batcher: Batcher, pace: Pace) -> None:
        if pace not in PACES:
            raise BiaslyError(f"pace is {pace!r}. Give one of: {', '.join(PACES)}.")
        if pipeline.policy.markup != "none":
            raise BiaslyError(
                "A guard cannot skip markup, since a later chunk can change what is a quotation "
                "or code. Use a Detector with no markup, which reads all of the text."
            )
        self.verdict: Verdict | None = None
        self._pipeline, self._batcher, self._pace = pipeline, batcher, pace
        self._splitter = Splitter(pipeline.folder.sentence_rule)
        self._packer = Packer(pipeline.folder.window.capacity)
        self._document, self._findings = pipeline.document(""), Findings()
        # One of the user's terms may begin in a sentence and end this far beyond it.
        self._reach = pipeline.policy.always_flag.reach + pipeline.policy.never_count.reach
        self._chunks: list[str] = []  # those that the document does not have yet
        self._received = self._released = 0  # code points
        self._unread: deque[Offsets] = deque()  # whole sentences that are not in a window yet
        self._held: deque[int] = deque()  # the ends of those that are, until they are released
        self._uncleared: deque[Sentence] = deque()
        self._unjudged: list[Passage] = []  # closed windows
        self._previewed = 0  # tokens of the open window that have been scored

    @property
    def flagged(self) -> bool:
        return bool(self.verdict and self.verdict.flagged)

    def feed(self, chunk: str) -> list[str]:
        """Take the next chunk, and give the sentences that may now be shown."""
        return self._batcher.run(self._steps()) if self._take(chunk) else []

    def finish(self) -> list[str]:
        """End the text, and give the rest of it unless it is flagged."""
        return [] if self.verdict else self._batcher.run(self._steps(is_last=True))

    def stream(self, chunks: Iterable[str]) -> Iterator[str]:
        """The chunks' sentences, up to the first flagged one. No more chunks are read then."""
        for chunk in chunks:
            yield from self.feed(chunk)
            if self.flagged:
                return
        yield from self.finish()

    async def astream(self, chunks: AsyncIterable[str]) -> AsyncIterator[str]:
        """As `stream`. The model runs off the event loop, in batches shared with other guards."""
        async for chunk in chunks:
            if self._take(chunk):
                for sentence in await self._submit(self._steps()):
                    yield sentence
            if self.flagged:
                return
        for sentence in [] if self.verdict else await self._submit(self._steps(is_last=True)):
            yield sentence

    async def _submit(self, steps: Steps[list[str]]) -> list[str]:
        from asyncio import wrap_future  # every command would start more slowly

        return (await wrap_future(self._batcher.submit([steps])))[0]

    def _take(self, chunk: str) -> bool:
        """Whether there is a new sentence to read."""
        if not isinstance(chunk, str):
            raise TypeError(
                f"A chunk must be a str, not {type(chunk).__name__}. "
                'Pass its text, and "" for a chunk that has none.'
            )
        if self.verdict:
            if self.verdict.flagged:
                return False
            raise BiaslyError("This guard's text has ended. Call detector.guard() for each text.")
        self._chunks.append(chunk)
        self._received += len(chunk)
        self._unread += self._splitter.add(chunk)
        return self._can_read()

    def _can_read(self) -> bool:
        return bool(self._unread) and self._unread[0][1] + self._reach <= self._received

    def _steps(self, is_last: bool = False) -> Steps[list[str]]:
        pipeline, closed = self._pipeline, self._read(is_last)
        window = self._packer.open_window
        self._unjudged += closed
        if self._unjudged and (is_last or not self._awaits_length()):
            yield from pipeline.judge(self._document, self._unjudged, self._findings)
            # A sentence that also opens the next window is not settled until that one closes.
            self._clear({part for judged in self._unjudged for part in judged}.difference(window))
            self._unjudged = []
        if is_last or self._findings.spans:
            self.verdict = pipeline.verdict(self._document, self._findings)
            if self.verdict.flagged:
                return self._release(self.verdict.spans[0].start)
            rest = self._release(self._received)
            return rest + list(filter(None, [self._document.source[self._released :]]))
        if closed:
            self._previewed = len(window[0].tokens) if window[0] in closed[-1] else 0
        if self._pace != "strict":
            yield from self._preview(closed[-1:] + ([window] if self._is_due(window) else []))
        return self._release(self._uncleared[0].start if self._uncleared else self._received)

    def _read(self, is_last: bool) -> list[Passage]:
        """Put the new sentences into windows, and give the windows that this closes."""
        pipeline, closed = self._pipeline, list[Passage]()
        self._document.extend("".join(self._chunks))
        self._chunks.clear()
        if is_last:
            self._unread += self._splitter.add("", is_last=True)
        while self._can_read() or (is_last and self._unread):
            offsets = self._unread.popleft()
            parts = self._document.sentence(
                offsets, pipeline.folder, pipeline.tokenizer, pipeline.prepare
            )
            self._held.append(offsets[1])
            self._uncleared += parts
            closed += self._packer.add(parts)
        return closed + self._packer.flush() if is_last else closed

    def _awaits_length(self) -> bool:
        """A model that scores whole windows judges them differently once the text is long."""
        folder = self._pipeline.folder
        return folder.window.separator is None and self._received < folder.rereading.long_text

    def _is_due(self, window: Passage) -> bool:
        size, most = len(tokens_of(window)), _NEARLY_FULL * self._pipeline.folder.window.capacity
        if size and (self._pace == "eager" or _GROWTH * self._previewed <= size <= most):
            self._previewed = size
            return True
        return False

    def _preview(self, windows: list[Passage]) -> Steps[None]:
        """A closed window costs nothing more, since the document keeps its scores."""
        thresholds = self._pipeline.thresholds
        for window in windows:
            plain: list[Sentence] = []
            for passage, scored in (yield from self._document.score([window])):
                magnified = {head: score / _PLAIN for head, score in scored.scores.items()}
                plain += () if thresholds.flags(magnified) else passage
            self._clear(plain)

    def _clear(self, parts: Collection[Sentence]) -> None:
        while self._uncleared and self._uncleared[0] in parts:
            self._uncleared.popleft()

    def _release(self, limit: int) -> list[str]:
        """The held sentences that end by `limit`, each with the white space before it."""
        sentences = []
        while self._held and self._held[0] <= limit:
            start, self._released = self._released, self._held.popleft()
            sentences.append(self._document.source[start : self._released])
        return sentences
