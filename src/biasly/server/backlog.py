"""Estimates how long a new comment would wait, from the rate at which recent work has finished."""

import math
import threading
from concurrent.futures import Future
from time import monotonic
from typing import Any

LARGE_BYTES = 8192
_MAX_WAIT_SECONDS = 0.5  # Coral gives up after 0.8, and then publishes the comment unchecked
_BYTES_PER_TEXT = 100  # what a text costs beyond its length
_MIN_BACKLOG_BYTES = 4000  # this much is always admitted, so that a low estimate can recover
_DECAY_SECONDS = 2
_INITIAL_BYTES_PER_SECOND = 80_000  # about 200 comments


class Backlog:
    """The unfinished work of small requests, measured in bytes of request body.

    Small requests overtake large ones, which therefore count only by lowering the throughput.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pending_bytes = 0
        self._updated_at = monotonic()
        # Two exponentially decayed sums, whose ratio is the throughput while there is work.
        self._busy_seconds = 0.1
        self._finished_bytes = self._busy_seconds * _INITIAL_BYTES_PER_SECOND

    @property
    def is_too_long(self) -> bool:
        if self._pending_bytes < _MIN_BACKLOG_BYTES:
            return False
        busy_seconds = self._busy_seconds + monotonic() - self._updated_at
        return self._pending_bytes * busy_seconds > _MAX_WAIT_SECONDS * self._finished_bytes

    def track(self, future: Future[Any], body_bytes: int, texts: int) -> None:
        """Count a request until its future is done, however late the event loop sees that."""
        if (size := body_bytes + _BYTES_PER_TEXT * texts) <= LARGE_BYTES:
            self._update(size, 0)
            future.add_done_callback(
                lambda _: self._update(-size, 0 if future.cancelled() else size)
            )

    def _update(self, pending_change: int, finished_bytes: int) -> None:
        with self._lock:
            now = monotonic()
            elapsed = now - self._updated_at if self._pending_bytes else 0
            decay = math.exp(-elapsed / _DECAY_SECONDS)
            self._busy_seconds = decay * self._busy_seconds + min(elapsed, _DECAY_SECONDS)
            self._finished_bytes = decay * self._finished_bytes + finished_bytes
            self._pending_bytes += pending_change
            self._updated_at = now
