"""Admission control. A request is admitted before its body is read, which bounds memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from biasly.server.backlog import LARGE_BYTES, Backlog
from biasly.server.errors import ApiError, ErrorCode

_MAX_FULL_SIZE_BODIES = 8

Reserve = Callable[[int], None]  # reserves memory for a body that has grown to this many bytes


class BodyBudget:
    """Bounds the number and the total size of the large bodies that are in memory."""

    def __init__(self, max_large: int, max_body_bytes: int) -> None:
        self._max_large, self._max_bytes = max_large, _MAX_FULL_SIZE_BODIES * max_body_bytes
        self._large: dict[object, int] = {}  # the size of each large request's body

    @contextmanager
    def reserving(self) -> Iterator[Reserve]:
        request = object()
        try:
            yield partial(self._reserve, request)
        finally:
            self._large.pop(request, None)

    def _reserve(self, request: object, size: int) -> None:
        if size > self._large.get(request, LARGE_BYTES):
            self._large[request] = size
            if len(self._large) > self._max_large or sum(self._large.values()) > self._max_bytes:
                raise overloaded()


class AdmissionController:
    """Large requests get at most half of the slots, so that they cannot shut out small ones.

    Only the event loop uses it, so it needs no lock.
    """

    def __init__(self, slots: int, max_body_bytes: int, backlog: Backlog) -> None:
        self._backlog, self._free_slots = backlog, slots
        self._bodies = BodyBudget(max(1, slots // 2), max_body_bytes)

    def check(self) -> None:
        if self._free_slots <= 0 or self._backlog.is_overloaded():
            raise overloaded()

    @contextmanager
    def admit(self) -> Iterator[Reserve]:
        self.check()
        self._free_slots -= 1
        try:
            with self._bodies.reserving() as reserve:
                yield reserve
        finally:
            self._free_slots += 1

    @contextmanager
    def slot_released(self) -> Iterator[None]:
        """Free an admitted request's slot while it waits for something other than the model."""
        self._free_slots += 1
        try:
            yield
        finally:
            self._free_slots -= 1


def overloaded() -> ApiError:
    message = "The queue is full. Try again in 1 s."
    return ApiError(message, ErrorCode.OVERLOADED, {"Retry-After": "1"})
