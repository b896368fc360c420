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
        return scoring_repeats_once(self.score_each, texts)

    def score_each(self, texts: Iterable[str]) -> Iterator[Verdict]:
        return self.detector.check_many(Backlog(texts))


def scoring_repeats_once(
    score_each: Callable[[Iterable[str]], Iterator[Verdict]], texts: Iterable[str]
) -> Generator[Verdict, None, None]:
    # A text's list is empty until its first verdict arrives, which is before any repeat's.
    recent: OrderedDict[bytes, list[Verdict]] = OrderedDict()
    waiting: deque[list[Verdict]] = deque()

    def new_texts() -> Iterator[str]:
        for text in texts:
            key = hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).digest()
            is_repeat = key in recent
            waiting.append(recent.setdefault(key, []))
            recent.move_to_end(key)
            if len(recent) > REMEMBERED_TEXTS:
                recent.popitem(last=False)
            # An empty text runs no model, and holds the repeat's place. Without it, the scorer
            # would read through a million repeats to fill its queue.
            yield "" if is_repeat else text

    for verdict in score_each(new_texts()):
        known = waiting.popleft()
        if not known:
            known.append(verdict)
        yield known[0]
