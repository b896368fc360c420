"""Scores the windows of many texts together, whichever call or request each came from.

The work on a text is a generator of `Steps`: it yields windows and is sent their scores. Windows
wait in one queue. A worker takes the window that is due first, and fills its batch with any others
of the same length, so batches grow with the load and nothing waits for one to fill.

Windows fall due by fair queueing, on a clock that counts tokens: each client gets an equal share,
so a short comment does not wait behind a long text or a large request.
"""

import heapq
import os
import threading
from collections import defaultdict
from collections.abc import Generator, Sequence
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any, NamedTuple, TypeVar

from biasly.detect.runtime import Runtime, Tokens, WindowScores

_PAUSE_TOKENS = 32  # what a step that asks for no window is charged


class Window(NamedTuple):
    tokens: Tokens
    short_cut: bool  # whether it may take an early exit


Result = TypeVar("Result")
Steps = Generator[Sequence[Window], Sequence[WindowScores], Result]


@dataclass(slots=True)
class Flow:
    """One client's share of the queue. Work that is submitted in one flow is served in order."""

    started: int = 0  # when its last text is due for its first step
    due: int = 0  # when its last window is due


@dataclass(slots=True)
class _Job:
    flow: Flow
    results: list[Any]
    unfinished: int
    future: Future[list[Any]] = field(default_factory=Future)


@dataclass(slots=True)
class _Task:
    """One text of a job."""

    job: _Job
    index: int
    steps: Steps[Any]
    scores: Any = None  # what it is sent next
    awaited: int = 0  # how many of those are still to come
    due: int | None = None


_Waiters = list[tuple[_Task, int]]  # each with the window's position in its step


class Batcher:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._queues: dict[int, _Queue] = {}

    def run(self, steps: Steps[Result]) -> Result:
        """Do one text's work in the calling thread, on every core."""
        scores: Any = None
        while True:
            try:
                windows = steps.send(scores)
            except StopIteration as finished:
                result: Result = finished.value
                return result
            # One text's windows are too seldom of one length to be worth a queue.
            scored = {
                window: self._runtime.score([window.tokens], window.short_cut, all_cores=True)[0]
                for window in dict.fromkeys(windows)
            }
            scores = [scored[window] for window in windows]

    def submit(
        self, work: Sequence[Steps[Result]], flow: Flow | None = None
    ) -> Future[list[Result]]:
        """Queue some texts' work, for a thread on each core. Cancel the future to stop it."""
        if (pid := os.getpid()) not in self._queues:  # threads and locks do not survive a fork
            pool = ThreadPoolExecutor(self._runtime.threads, thread_name_prefix="biasly")
            self._queues.setdefault(pid, _Queue(self._runtime, pool))
        return self._queues[pid].submit(work, flow or Flow())

    def warm_up(self) -> None:
        """Load now what the first texts to share the cores would otherwise wait for."""
        self._runtime.session(1)


class _Queue:
    def __init__(self, runtime: Runtime, pool: ThreadPoolExecutor) -> None:
        self._runtime, self._pool = runtime, pool
        self._lock = threading.Lock()
        self._heap: list[tuple[int, int, _Task | Window]] = []  # a task in it is due for a step
        self._by_shape: defaultdict[tuple[int, bool], dict[Window, _Waiters]] = defaultdict(dict)
        self._arrivals = count()
        self._now = self._tasks = self._workers = 0

    def submit(self, work: Sequence[Steps[Any]], flow: Flow) -> Future[list[Any]]:
        job = _Job(flow, [None] * len(work), len(work))
        if not work:
            job.future.set_result([])
        with self._lock:
            self._tasks += len(work)
            # A first step counts as one token, so texts are tokenised well ahead of the scoring.
            for index, steps in enumerate(work):
                flow.started = max(self._now, flow.started) + 1
                self._push(flow.started, _Task(job, index, steps))
            self._add_workers()
        return job.future

    def work(self) -> None:
        while True:
            with self._lock:
                taken = self._take()
                if taken is None:
                    self._workers -= 1
                    return
            for task in [taken] if isinstance(taken, _Task) else self._score(taken):
                self._step(task)

    def _push(self, due: int, item: _Task | Window) -> None:
        heapq.heappush(self._heap, (due, next(self._arrivals), item))

    def _add_workers(self) -> None:
        while self._workers < min(self._runtime.threads, self._tasks):
            self._pool.submit(self.work)
            self._workers += 1

    def _take(self) -> _Task | dict[Window, _Waiters] | None:
        while self._heap:
            due, _, item = heapq.heappop(self._heap)
            self._now = max(self._now, due)
            if isinstance(item, _Task):
                return item
            alike = self._by_shape[len(item.tokens), item.short_cut]
            if item in alike:  # or it has already gone, in another window's batch
                batch = {item: alike.pop(item)}
                others = islice(alike, self._runtime.batch_size(len(item.tokens)) - 1)
                return batch | {window: alike.pop(window) for window in list(others)}
        return None

    def _score(self, batch: dict[Window, _Waiters]) -> list[_Task]:
        """The tasks that now have all their scores."""
        wanted = [
            window
            for window, waiters in batch.items()
            if not all(task.job.future.done() for task, _ in waiters)
        ]
        scored: dict[Window, WindowScores] = {}
        try:
            if wanted:
                # A text on each core is quicker than all cores on each text, unless it is alone.
                tokens, alone = [window.tokens for window in wanted], self._tasks == 1
                scores = self._runtime.score(tokens, wanted[0].short_cut, all_cores=alone)
                scored.update(zip(wanted, scores, strict=True))
        except Exception as error:
            for task, _ in (waiter for waiters in batch.values() for waiter in waiters):
                _fail(task.job, error)
        ready = []
        with self._lock:
            for window, waiters in batch.items():
                for task, position in waiters:
                    task.scores[position] = scored.get(window)
                    task.awaited -= 1
                    if not task.awaited:
                        ready.append(task)
        return ready

    def _step(self, task: _Task) -> None:
        job = task.job
        try:
            if not job.future.done():
                self._enqueue(task, task.steps.send(task.scores))
                return
        except StopIteration as finished:
            job.results[task.index] = finished.value
        except BaseException as error:  # a Rust panic is no Exception, and must not end a worker
            _fail(job, error)
        with self._lock:
            self._tasks -= 1
            job.unfinished -= 1
            is_last = not job.unfinished
        if is_last:
            with suppress(InvalidStateError):  # it was cancelled, or it failed
                job.future.set_result(job.results)

    def _enqueue(self, task: _Task, windows: Sequence[Window]) -> None:
        flow = task.job.flow
        task.scores, task.awaited = [None] * len(windows), len(windows)
        with self._lock:
            # A text starts behind the rest of its flow, and from then on keeps its own place.
            start = task.due = max(self._now, flow.due if task.due is None else task.due)
            for position, window in enumerate(windows):
                task.due += len(window.tokens)
                alike = self._by_shape[len(window.tokens), window.short_cut]
                alike.setdefault(window, []).append((task, position))
                self._push(task.due, window)
            if not windows:  # it only paused, to let others have their turn
                task.due += _PAUSE_TOKENS
                self._push(task.due, task)
            flow.due = max(self._now, flow.due) + task.due - start
            with suppress(RuntimeError):  # Python is exiting, and starts no more threads
                self._add_workers()


def _fail(job: _Job, error: BaseException) -> None:
    with suppress(InvalidStateError):
        job.future.set_exception(error)
