"""Texts in, verdicts out, with a repeated text scored once."""

import hashlib
from collections import OrderedDict, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any

from biasly.detect.detector import Detector
from biasly.detect.folder import open_model
from biasly.detect.stream import Backlog
from biasly.detect.verdict import Verdict

REMEMBERED_TEXTS = 30_000  # about 20 MB

Scored = tuple[bytes, Verdict]  # a verdict, after the hash of the text that it was made from


def text_hash(text: str) -> bytes:
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).digest()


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
        in_force, usual = self.detector.thresholds, self.folder.thresholds
        return {label: value for label, value in in_force.items() if value != usual[label]}

    @property
    def longest_text(self) -> int | None:
        if self.settings.get("markup") != "markdown":
            return None
        from biasly.detect.markup.markdown import MAX_MARKDOWN

        return MAX_MARKDOWN

    def score(self, texts: Iterable[str]) -> Generator[Verdict, None, None]:
        return (verdict for _, verdict in self.score_with_hashes(texts))

    def score_with_hashes(self, texts: Iterable[str]) -> Generator[Scored, None, None]:
        return scoring_repeats_once(self.score_each, texts)

    def score_each(self, texts: Iterable[str]) -> Iterator[Verdict]:
        return self.detector.check_many(Backlog(texts))


def scoring_repeats_once(
    score_each: Callable[[Iterable[str]], Iterator[Verdict]], texts: Iterable[str]
) -> Generator[Scored, None, None]:
    # A text's list is empty until its first verdict arrives, which is before any repeat's.
    recent: OrderedDict[bytes, list[Verdict]] = OrderedDict()
    waiting: deque[tuple[bytes, list[Verdict]]] = deque()

    def new_texts() -> Iterator[str]:
        for text in texts:
            key = text_hash(text)
            is_repeat = key in recent
            waiting.append((key, recent.setdefault(key, [])))
            recent.move_to_end(key)
            if len(recent) > REMEMBERED_TEXTS:
                recent.popitem(last=False)
            # An empty text runs no model, and holds the repeat's place. Without it, the scorer
            # would read through a million repeats to fill its queue.
            yield "" if is_repeat else text

    for verdict in score_each(new_texts()):
        key, known = waiting.popleft()
        if not known:
            known.append(verdict)
        yield key, known[0]
