"""Shares a stream of texts among threads, in groups, and gives the verdicts in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from math import ceil

from biasly.detect.verdict import Verdict

_GROUPS_AHEAD = 2  # for each thread
_FROM_A_STREAM = 16  # texts in a group. More would keep a live source's verdicts waiting.
_MOST_TEXTS, _MOST_CHARACTERS = 448, 32_000

Check = Callable[[list[str]], list[Verdict]]


@dataclass(frozen=True)
class Backlog:
    """Texts of unknown number that may be read far ahead, such as a file's rows."""

    texts: Iterable[str]

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts)


def group_size(texts: Iterable[str], threads: int) -> int:
    """The larger a group, the more of its windows share a batch."""
    if isinstance(texts, Sized):
        return max(1, min(_MOST_TEXTS, ceil(len(texts) / threads)))
    if isinstance(texts, Backlog):
        return _MOST_TEXTS
    return _FROM_A_STREAM if threads > 1 else 1


def streamed(check: Check, texts: Iterator[str], size: int, threads: int) -> Iterator[Verdict]:
    pending: deque[Future[list[Verdict]]] = deque()
    pool = ThreadPoolExecutor(threads, thread_name_prefix="biasly")
    try:
        for future in _submitted(pool, check, _groups(texts, size)):
            pending.append(future)
            if len(pending) >= _GROUPS_AHEAD * threads:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _groups(texts: Iterator[str], size: int) -> Iterator[list[str]]:
    """A long text has a group to itself. So has a wrong value, whose error then fails no other."""
    group: list[str] = []
    characters = 0
    try:
        for text in texts:
            length = len(text) + 1 if isinstance(text, str) else _MOST_CHARACTERS
            if group and characters + length > _MOST_CHARACTERS:
                yield group
                group, characters = [], 0
            group.append(text)
            characters += length
            if len(group) == size or characters >= _MOST_CHARACTERS:
                yield group
                group, characters = [], 0
    except Exception:
        yield from filter(None, [group])
        raise
    yield from filter(None, [group])


def _submitted(
    pool: ThreadPoolExecutor, check: Check, groups: Iterator[list[str]]
) -> Iterator[Future[list[Verdict]]]:
    """If the source fails, its error waits its turn behind the verdicts already under way."""
    try:
        for group in groups:
            yield pool.submit(check, group)
    except Exception as error:
        failed: Future[list[Verdict]] = Future()
        failed.set_exception(error)
        yield failed
