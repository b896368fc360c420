"""One text as the model reads it, after its markup and the operator's terms."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from tokenizers import Tokenizer

from biasly.detect.markup import Markup, read_prose
from biasly.detect.policy import AlwaysFlag, NeverCount
from biasly.detect.preparation import Prepare
from biasly.detect.runtime import Reading, Tokens
from biasly.detect.sentences import split_sentences, without_lone_surrogates
from biasly.detect.windows import Passage, Sentence, tokenise, tokens_of

ReadTokens = Callable[[Tokens], Reading]

_REMEMBERED_PASSAGES = 512
# Toxicity too, since many moderation clients read no other score.
_RAISED_BY_A_TERM = ("hate", "toxicity")


@dataclass(frozen=True, slots=True)
class Policy:
    always_flag: AlwaysFlag
    never_count: NeverCount
    markup: Markup


class TextReader:
    def __init__(self, text: str, policy: Policy, read_tokens: ReadTokens) -> None:
        if not isinstance(text, str):
            raise TypeError(
                f"A text must be a str, not {type(text).__name__}. "
                'Decode bytes first, and pass "" for a missing value.'
            )
        self.given = text
        self.prose = read_prose(text, policy.markup)
        self._whole = without_lone_surrogates(self.prose.text)
        self.counted = policy.never_count.blank(self._whole)
        self.notes = set() if self.counted == self._whole else {"never_count"}
        self._always_flag = policy.always_flag
        self._listed: set[int] = set()  # the starts of sentences that hold such a term
        # The search for spans asks about the same sentences again.
        self._read_tokens = lru_cache(_REMEMBERED_PASSAGES)(read_tokens)

    def sentences(
        self, tokenizer: Tokenizer, room: int, prepare: Prepare = str
    ) -> Iterator[Passage]:
        """Each sentence, as the parts that it takes to fit windows: one, as a rule."""
        for start, end in split_sentences(self._whole):
            sentence = self.counted[start:end]
            following = self.counted[end : end + self._always_flag.reach]
            if self._always_flag and self._always_flag.starts_in(sentence, following):
                self._listed.add(start)
                self.notes.add("always_flag")
            parts = tokenise(prepare(sentence), tokenizer, room)
            yield tuple(
                Sentence(start, end, part, at * len(parts[0])) for at, part in enumerate(parts)
            )

    def read(self, passage: Passage) -> Reading:
        reading = self._read_tokens(tokens_of(passage))
        if self._listed and any(part.start in self._listed for part in passage):
            raised = {label: 1.0 for label in _RAISED_BY_A_TERM if label in reading.scores}
            return Reading({**reading.scores, **raised})  # the model's reasons are not the flag's
        return reading
