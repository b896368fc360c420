import threading
import time
from itertools import count

import pytest

from biasly.server.admission import Room
from biasly.server.refusal import Refusal
from biasly.server.scheduler import Scheduler


def giving(result, wait=lambda: None):
    wait()
    yield
    return result


def endless(progress):
    while True:
        next(progress)
        time.sleep(0.001)
        yield


def results(futures):
    merged = {index: got for future in futures for index, got in future.result(30).items()}
    return [merged[index] for index in sorted(merged)]


def test_one_request_uses_every_thread():
    all_at_once = threading.Barrier(3, timeout=30)
    work = [giving(number, all_at_once.wait) for number in range(6)]
    assert results(Scheduler(3).submit(work)) == list(range(6))


def test_endless_work_lets_new_work_through_and_stops_when_cancelled():
    scheduler = Scheduler(1)
    running = [scheduler.submit([endless(count())])[0] for _ in range(3)]
    assert results(scheduler.submit([giving("small")])) == ["small"]
    for future in running:
        assert future.cancel()
    deadline = time.monotonic() + 30
    while scheduler.unfinished and time.monotonic() < deadline:
        time.sleep(0.01)
    assert scheduler.unfinished == 0


def test_a_stream_of_new_work_does_not_starve_long_work():
    scheduler, progress, seen = Scheduler(1), count(), []

    def look():
        time.sleep(0.01)
        seen.append(next(progress))

    (long,) = scheduler.submit([endless(progress)])
    for futures in [scheduler.submit([giving(None, look)]) for _ in range(60)]:
        results(futures)
    long.cancel()
    assert seen[-1] - seen[0] > len(seen)


def test_a_failure_reaches_its_own_request_and_the_thread_goes_on():
    scheduler = Scheduler(1)
    with pytest.raises(ZeroDivisionError):
        results(scheduler.submit([giving(None, lambda: 1 / 0)]))
    assert results(scheduler.submit([giving("next")])) == ["next"]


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
