"""Scores a stream of texts, with a cache so that a repeated text is scored once."""

import hashlib
from collections import OrderedDict, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any

from biasly.detect.detector import Detector
from biasly.detect.folder import open_model
from biasly.detect.markup import MAX_MARKDOWN, markup_of
from biasly.detect.stream import Backlog
from biasly.detect.thresholds import checked_flag_on
from biasly.detect.verdict import Verdict

CACHE_SIZE = 30_000  # about 20 MB

Scored = tuple[bytes, Verdict]  # the hash of a text, and that text's verdict


def text_hash(text: str) -> bytes:
    data, markup = text.encode("utf-8", "surrogatepass"), markup_of(text) or ""
    return hashlib.blake2b(data, digest_size=16, person=markup.encode()).digest()


def batch_hash(text_hashes: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b"".join(text_hashes)).digest()


class Scorer:
    """Scores on this machine. `settings` are a Detector's keywords."""

    def __init__(self, **settings: Any) -> None:
        self.folder = open_model(settings.pop("model", None))
        self.settings = settings
        self.detector = Detector(model=self.folder.path, **settings)

    @property
    def changed_thresholds(self) -> dict[str, float]:
        current, defaults = self.detector.thresholds, self.folder.thresholds
        return {label: value for label, value in current.items() if value != defaults[label]}

    @property
    def changed_flag_on(self) -> tuple[str, ...]:
        """The labels that flag, or none if they are the default ones."""
        current = self.detector.flag_on
        return () if current == checked_flag_on(None, self.folder) else current

    @property
    def max_text_length(self) -> int | None:
        return MAX_MARKDOWN if self.settings.get("markup") == "markdown" else None

    def score(self, texts: Iterable[str]) -> Generator[Verdict, None, None]:
        return (verdict for _, verdict in self.score_with_hashes(texts))

    def score_with_hashes(self, texts: Iterable[str]) -> Generator[Scored, None, None]:
        return score_deduplicated(self.score_each, texts)

    def score_each(self, texts: Iterable[str]) -> Iterator[Verdict]:
        return self.detector.check_many(Backlog(texts))


def score_deduplicated(
    score_each: Callable[[Iterable[str]], Iterator[Verdict]], texts: Iterable[str]
) -> Generator[Scored, None, None]:
    # A text's list is empty until its first verdict arrives, which is before any repeat's.
    cache: OrderedDict[bytes, list[Verdict]] = OrderedDict()
    pending: deque[tuple[bytes, list[Verdict]]] = deque()

    def new_texts() -> Iterator[str]:
        for text in texts:
            key = text_hash(text)
            is_repeat = key in cache
            pending.append((key, cache.setdefault(key, [])))
            cache.move_to_end(key)
            if len(cache) > CACHE_SIZE:
                cache.popitem(last=False)
            # An empty text runs no model, and holds the repeat's place. Without it, the scorer
            # would read through a million repeats to fill its queue.
            yield "" if is_repeat else text

    for verdict in score_each(new_texts()):
        key, known = pending.popleft()
        if not known:
            known.append(verdict)
        yield key, known[0]
