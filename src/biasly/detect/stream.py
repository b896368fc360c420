"""Feeds a stream of texts to the batcher, in groups, and gives the verdicts in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future
from dataclasses import dataclass

from biasly.detect.verdict import Verdict

_GROUPS_AHEAD = 2  # for each thread
_LIVE_GROUP = 16  # texts. More would keep a live source's verdicts waiting.
_MAX_TEXTS, _MAX_CHARACTERS = 448, 32_000  # in a group

Submit = Callable[[list[str]], Future[list[Verdict]]]


@dataclass(frozen=True)
class Backlog:
    """Texts of unknown number that may be read far ahead, such as a file's rows."""

    texts: Iterable[str]

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts)


def is_live(texts: Iterable[str]) -> bool:
    """Whether the next text may be slow to come."""
    return not isinstance(texts, Sized | Backlog)


def streamed(submit: Submit, texts: Iterator[str], live: bool, threads: int) -> Iterator[Verdict]:
    """The further the texts are read ahead, the more of their windows share a batch."""
    pending: deque[Future[list[Verdict]]] = deque()
    try:
        for future in _submitted(submit, _groups(texts, _LIVE_GROUP if live else _MAX_TEXTS)):
            pending.append(future)
            if len(pending) >= _GROUPS_AHEAD * threads:
                yield from pending[0].result()
                pending.popleft()
        for future in pending:
            yield from future.result()
    finally:
        for future in pending:
            future.cancel()


def _groups(texts: Iterator[str], size: int) -> Iterator[list[str]]:
    """A long text has a group to itself. So has a wrong value, whose error then fails no other."""
    group: list[str] = []
    characters = 0
    try:
        for text in texts:
            length = len(text) + 1 if isinstance(text, str) else _MAX_CHARACTERS
            if group and characters + length > _MAX_CHARACTERS:
                yield group
                group, characters = [], 0
            group.append(text)
            characters += length
            if len(group) == size or characters >= _MAX_CHARACTERS:
                yield group
                group, characters = [], 0
    except Exception:
        yield from filter(None, [group])
        raise
    yield from filter(None, [group])


def _submitted(submit: Submit, groups: Iterator[list[str]]) -> Iterator[Future[list[Verdict]]]:
    """If the source fails, its error waits its turn behind the verdicts already under way."""
    try:
        yield from map(submit, groups)
    except Exception as error:
        failed: Future[list[Verdict]] = Future()
        failed.set_exception(error)
        yield failed
