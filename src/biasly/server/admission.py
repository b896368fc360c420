"""Room in the queue. A request takes its place before its body is read, so memory is bounded."""

from collections.abc import Iterator
from contextlib import contextmanager

from biasly.server.backlog import LARGE_BYTES, Backlog
from biasly.server.refusal import Cause, Refusal

_LARGEST_BODIES_HELD = 8


class Place:
    def __init__(self, room: "Room") -> None:
        self._room = room

    def grow(self, size: int) -> None:
        """Make this place hold a body of `size` bytes."""
        self._room.resize(self, size)


class Room:
    """Large requests get half of the places at most, so that they cannot shut small ones out.

    Only the event loop touches it.
    """

    def __init__(self, places: int, max_body_bytes: int) -> None:
        self._places, self._bytes = places, _LARGEST_BODIES_HELD * max_body_bytes
        self._large: dict[Place, int] = {}
        self.taken = 0
        self.backlog = Backlog()

    @property
    def is_full(self) -> bool:
        return self.taken >= self._places or self.backlog.is_too_long

    @contextmanager
    def place(self) -> Iterator[Place]:
        if self.is_full:
            raise overloaded()
        self.taken += 1
        place = Place(self)
        try:
            yield place
        finally:
            self.taken -= 1
            self._large.pop(place, None)

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """Lend out a request's place while it waits for something other than the model."""
        self.taken -= 1
        try:
            yield
        finally:
            self.taken += 1

    def resize(self, place: Place, size: int) -> None:
        if size > self._large.get(place, LARGE_BYTES):
            self._large[place] = size
            too_many = len(self._large) > max(1, self._places // 2)
            if too_many or sum(self._large.values()) > self._bytes:
                raise overloaded()


def overloaded() -> Refusal:
    return Refusal("The queue is full. Try again in 1 s.", Cause.OVERLOADED, {"Retry-After": "1"})
