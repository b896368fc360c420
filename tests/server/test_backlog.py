import random
import threading
from collections import deque
from concurrent.futures import Future

import pytest

from biasly import Detector
from biasly.server import backlog as backlog_module
from biasly.server.admission import AdmissionController
from biasly.server.backlog import Backlog
from biasly.server.errors import ApiError


class Simulation:
    """Clients of a scorer that works in order at a fixed rate, on a simulated clock."""

    def __init__(self, monkeypatch):
        self.now, self.random = 0.0, random.Random(1)
        monkeypatch.setattr(backlog_module, "monotonic", lambda: self.now)
        self.backlog, self.queue = Backlog(self), deque()

    def submit(self, work, flow=None):
        return Future()

    def run(self, clients, comments_per_second, seconds, mean_bytes=300):
        """The waits of the comments that were admitted, and whether any was rejected."""
        waits, has_rejected, start = [], False, self.now
        while self.now < start + seconds:
            while len(self.queue) < clients and not self.backlog.is_overloaded():
                size = self.random.randint(mean_bytes // 3, mean_bytes * 5 // 3)
                self.queue.append((self.backlog.submit([None], size), size, self.now))
            has_rejected |= len(self.queue) < clients
            batch = [self.queue.popleft() for _ in range(min(4, len(self.queue)))]
            self.now += sum(size + 100 for _, size, _ in batch) / 400 / comments_per_second
            for future, _, admitted_at in batch:
                future.set_result(None)
                waits.append(self.now - admitted_at)
        return waits, has_rejected


@pytest.fixture
def simulation(monkeypatch):
    return Simulation(monkeypatch)


@pytest.mark.parametrize(("rate", "size"), [(60, 300), (300, 300), (1000, 300), (300, 2000)])
def test_under_overload_an_admitted_comment_waits_less_than_coral_does(rate, size, simulation):
    simulation.run(1, rate, seconds=1, mean_bytes=size)
    waits, has_rejected = simulation.run(5000, rate, seconds=5, mean_bytes=size)
    assert has_rejected
    assert max(waits) < 0.7
    assert 0.2 < max(waits[len(waits) // 2 :]) < 0.4


def test_64_ordinary_clients_are_all_served_from_a_cold_start(simulation):
    assert not simulation.run(64, 170, seconds=10)[1]


def test_the_estimate_survives_idleness_and_recovers_from_a_stall(simulation):
    simulation.run(4, 300, seconds=2)
    simulation.now += 3600
    assert not simulation.run(64, 300, seconds=1)[1]
    simulation.now += 60
    assert simulation.backlog.is_overloaded()
    simulation.run(64, 300, seconds=6)
    assert not simulation.run(64, 300, seconds=1)[1]


def test_large_and_abandoned_requests_do_not_count(simulation):
    simulation.backlog.submit([None], 3_000_000)
    simulation.backlog.submit([None] * 1000, 5000)
    abandoned = simulation.backlog.submit([None], 7000)
    simulation.now += 60
    assert simulation.backlog.is_overloaded()
    assert abandoned.cancel()
    assert not simulation.backlog.is_overloaded()


def test_a_longer_comment_is_not_overtaken_by_the_short_ones_behind_it():
    detector, finished, all_submitted = Detector(threads=1), [], threading.Event()

    def steps(text):
        all_submitted.wait(60)
        yield from detector.pipeline.steps(text)
        finished.append(text)

    backlog = Backlog(detector.batcher)
    texts = ["The meeting ran late, " * 15, *(f"Note {number}" for number in range(30))]
    futures = [backlog.submit([steps(text)], len(text)) for text in texts]
    all_submitted.set()
    for future in futures:
        future.result(60)
    assert finished[0] == texts[0]


def test_a_long_wait_closes_admission_though_slots_are_free(simulation):
    admission = AdmissionController(128, 10_000, simulation.backlog)
    simulation.backlog.submit([None], 7000)
    admission.check()
    simulation.now += 60
    with pytest.raises(ApiError, match="queue is full"):
        admission.check()
