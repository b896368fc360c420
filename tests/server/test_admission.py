import pytest

from biasly.server.admission import Room
from biasly.server.refusal import Refusal


def test_large_requests_leave_room_for_small_ones():
    room = Room(places=2, max_body_bytes=100_000)
    with room.place() as first:
        first.grow(100_000)
        with pytest.raises(Refusal, match="queue is full"), room.place() as second:
            second.grow(100_000)
        with room.place() as second:
            second.grow(500)
            assert room.is_full
    assert room.taken == 0


def test_the_bytes_held_are_bounded():
    with pytest.raises(Refusal, match="queue is full"), Room(100, 10_000).place() as place:
        place.grow(80_001)
