"""The one queue: a thread for each core, taking turns between new work and long work."""

import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any, NamedTuple

from biasly.detect.steps import Steps

_FIRST_TURN_SECONDS = 0.2  # enough for a long comment and its spans, on a slow core
_TURN_SECONDS = 0.05
_LONG_SHARE = 0.25  # of the time, while new work is waiting too


class _Task(NamedTuple):
    steps: Steps[Any]
    future: Future[Any]


class Scheduler:
    def __init__(self, threads: int) -> None:
        self.threads = threads
        self.unfinished = 0
        self._new: deque[_Task] = deque()
        self._long: deque[_Task] = deque()  # those that have outlasted a turn
        self._owed_to_long = 0.0  # seconds
        self._changed = threading.Condition()
        for _ in range(threads):
            threading.Thread(target=self._work, name="biasly", daemon=True).start()

    def submit(self, work: Sequence[Steps[Any]]) -> list[Future[dict[int, Any]]]:
        """Spread one request over the threads. Each future gives some results, by their index.

        Cancelling a future stops its share of the work.
        """
        waiting = deque(enumerate(work))
        tasks = [_Task(_drain(waiting), Future()) for _ in range(min(len(work), self.threads))]
        with self._changed:
            self.unfinished += len(tasks)
            self._new += tasks
            self._changed.notify(len(tasks))
        return [task.future for task in tasks]

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._new or self._long)
                is_long = bool(self._long) and (not self._new or self._owed_to_long > 0)
                task = (self._long if is_long else self._new).popleft()
                self._owed_to_long -= _TURN_SECONDS * is_long
            started = time.monotonic()
            turn = _TURN_SECONDS if is_long else _FIRST_TURN_SECONDS
            is_over = _take_turn(task, until=started + turn)
            with self._changed:
                owed = self._owed_to_long + _LONG_SHARE * (time.monotonic() - started)
                self._owed_to_long = max(-_TURN_SECONDS, min(owed, _TURN_SECONDS))
                if is_over:
                    self.unfinished -= 1
                else:
                    self._long.append(task)
            del task  # or an idle thread would hold on to someone's text


def _take_turn(task: _Task, until: float) -> bool:
    """Whether the task is over."""
    with suppress(InvalidStateError):  # cancelled at the last moment
        try:
            while not task.future.cancelled():
                next(task.steps)
                if time.monotonic() >= until:
                    return False
        except StopIteration as finished:
            task.future.set_result(finished.value)
        except BaseException as error:  # a Rust panic is no Exception, and must not end the thread
            task.future.set_exception(error)
    return True


def _drain(waiting: deque[tuple[int, Steps[Any]]]) -> Steps[dict[int, Any]]:
    results: dict[int, Any] = {}
    while True:
        try:
            index, steps = waiting.popleft()
        except IndexError:
            return results
        results[index] = yield from steps
