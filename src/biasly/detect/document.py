"""One text as the model reads it, after its markup and the operator's terms."""

from collections.abc import Iterator, Sequence

from tokenizers import Tokenizer

from biasly.detect.batcher import Steps, Window
from biasly.detect.folder import ModelFolder
from biasly.detect.labels import FLAGGING_LABEL
from biasly.detect.markup import read_prose
from biasly.detect.policy import Policy
from biasly.detect.preparation import Prepare
from biasly.detect.runtime import PassageScores, Tokens, WindowScores
from biasly.detect.sentences import Offsets, split_sentences, without_lone_surrogates
from biasly.detect.windows import Passage, Sentence, tokenise, tokens_of

_CACHED_WINDOWS = 512
# Toxicity too, since many moderation clients read no other score.
_RAISED_BY_A_TERM = (FLAGGING_LABEL, "toxicity")

Scored = tuple[Passage, PassageScores]


class Document:
    def __init__(self, text: str, policy: Policy, short_cut: bool = True) -> None:
        if not isinstance(text, str):
            raise TypeError(
                f"A text must be a str, not {type(text).__name__}. "
                'Decode bytes first, and pass "" for a missing value.'
            )
        self.source = text
        self.prose = read_prose(text, policy.markup)
        self._unblanked = without_lone_surrogates(self.prose.text)
        self.text = policy.never_count.blank(self._unblanked)  # what the model reads
        self._always_flag, self._never_count = policy.always_flag, policy.never_count
        self._short_cut = short_cut
        self._term_sentences: set[int] = set()  # the starts of those with a term to always flag
        self._cache: dict[Tokens, WindowScores] = {}  # texts repeat, and so does rereading

    @property
    def notes(self) -> set[str]:
        found = {"never_count": self.text != self._unblanked, "always_flag": self._term_sentences}
        return {note for note, applies in found.items() if applies}

    def extend(self, more: str) -> None:
        """Add to a text that has no markup."""
        length, reach = len(self.source), self._never_count.reach
        self.source += more
        self.prose.add(more, length, len(self.source))
        self._unblanked += without_lone_surrogates(more)
        # A term may straddle the join, so the old text's end is blanked again, in its context.
        kept, context = max(0, length - reach), max(0, length - 2 * reach)
        blanked = self._never_count.blank(self._unblanked[context:])
        self.text = self.text[:kept] + blanked[kept - context :]

    def sentences(
        self, folder: ModelFolder, tokenizer: Tokenizer, prepare: Prepare
    ) -> Iterator[Passage]:
        for offsets in split_sentences(self._unblanked, folder.sentence_rule):
            yield self.sentence(offsets, folder, tokenizer, prepare)

    def sentence(
        self, offsets: Offsets, folder: ModelFolder, tokenizer: Tokenizer, prepare: Prepare
    ) -> Passage:
        """A sentence as a passage: of one part, unless it is too long for a window."""
        start, end = offsets
        sentence, following = self.text[start:end], self.text[end : end + self._always_flag.reach]
        if self._always_flag and self._always_flag.starts_in(sentence, following):
            self._term_sentences.add(start)
        parts = tokenise(prepare(sentence), tokenizer, folder.window)
        return tuple(Sentence(start, end, part, skipped) for skipped, part in parts)

    def score(self, windows: Sequence[Passage], pause: bool = False) -> Steps[list[Scored]]:
        """The windows' sentences with their scores or, if the model gives none, the windows.

        With `pause`, it yields even if it needs no new scores.
        """
        if len(self._cache) > _CACHED_WINDOWS:
            self._cache.clear()
        tokens = list(map(tokens_of, windows))
        new = [some for some in tokens if some not in self._cache]
        if new or pause:
            scored = yield [Window(some, self._short_cut) for some in new]
            self._cache.update(zip(new, scored, strict=True))
        found: list[Scored] = []
        for window, scores in zip(windows, map(self._cache.__getitem__, tokens), strict=True):
            passages = [window] if len(scores) == 1 else [(sentence,) for sentence in window]
            found += map(self._with_terms, passages, scores)
        return found

    def _with_terms(self, passage: Passage, scored: PassageScores) -> Scored:
        if self._term_sentences and any(part.start in self._term_sentences for part in passage):
            raised = {label: 1.0 for label in _RAISED_BY_A_TERM if label in scored.scores}
            # The model's words and groups are left out, since they are not the reason.
            return passage, PassageScores({**scored.scores, **raised})
        return passage, scored
