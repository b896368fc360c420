"""Submits requests to the batcher, and estimates how long a new comment would wait there."""

import math
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from time import monotonic

from biasly.detect.batcher import Batcher, Flow, Result, Steps

LARGE_BYTES = 8192
_MAX_WAIT_SECONDS = 0.5  # Coral gives up after 0.8, and then publishes the comment unchecked
# While overload lasts, new texts keep joining earlier batches, so some wait twice the estimate.
_OVERLOADED_WAIT_SECONDS = 0.28
_SMALL_FLOWS = 3  # together, small requests get three times the share of each large one
_BYTES_PER_TEXT = 100  # what a text costs beyond its length
_MIN_BACKLOG_BYTES = 4000  # this much is always admitted, so that a low estimate can recover
_DECAY_SECONDS = 2
_INITIAL_BYTES_PER_SECOND = 80_000  # about 200 comments


class Backlog:
    """The unfinished work of small requests, measured in bytes of request body.

    Small requests share flows, so that they are served in order and a longer comment is not
    overtaken again and again. Large requests count only by lowering the observed throughput.
    """

    def __init__(self, batcher: Batcher) -> None:
        self._batcher, self._flows = batcher, [Flow() for _ in range(_SMALL_FLOWS)]
        self._lock = threading.Lock()
        self._pending_bytes = 0
        self._updated_at = self._overloaded_until = monotonic()
        # Two exponentially decayed sums, whose ratio is the throughput while there is work.
        self._busy_seconds = 0.1
        self._finished_bytes = self._busy_seconds * _INITIAL_BYTES_PER_SECOND

    def is_overloaded(self) -> bool:
        """Whether the expected wait is too long. If so, the limit is lower for the next second."""
        if self._pending_bytes < _MIN_BACKLOG_BYTES:
            return False
        now = monotonic()
        throughput = self._finished_bytes / (self._busy_seconds + now - self._updated_at)
        limit = _OVERLOADED_WAIT_SECONDS if now < self._overloaded_until else _MAX_WAIT_SECONDS
        if self._pending_bytes <= limit * throughput:
            return False
        self._overloaded_until = now + 1
        return True

    def submit(self, work: Sequence[Steps[Result]], body_bytes: int) -> Future[list[Result]]:
        size = body_bytes + _BYTES_PER_TEXT * len(work)
        if size > LARGE_BYTES:
            return self._batcher.submit(work)
        future = self._batcher.submit(work, min(self._flows, key=lambda flow: flow.due))
        self._update(size, 0)
        # This runs on a scoring thread, so a busy event loop does not distort the estimate.
        future.add_done_callback(lambda _: self._update(-size, 0 if future.cancelled() else size))
        return future

    def _update(self, pending_change: int, finished_bytes: int) -> None:
        with self._lock:
            now = monotonic()
            elapsed = now - self._updated_at if self._pending_bytes else 0
            decay = math.exp(-elapsed / _DECAY_SECONDS)
            self._busy_seconds = decay * self._busy_seconds + min(elapsed, _DECAY_SECONDS)
            self._finished_bytes = decay * self._finished_bytes + finished_bytes
            self._pending_bytes += pending_change
            self._updated_at = now
