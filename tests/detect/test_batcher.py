import threading
from concurrent.futures import Future

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasly import Detector
from biasly.detect.batcher import Batcher, Flow, Window
from biasly.detect.runtime import Runtime
from tests.detect.write_toy_model import TOY_MODEL


class Echo:
    """A runtime whose score for a window is the window itself. It records its batches."""

    def __init__(self, threads=1, before_each=lambda: None):
        self.threads, self.before_each, self.batches = threads, before_each, []

    def batch_size(self, length):
        return 4

    def score(self, batch, short_cut, all_cores):
        self.before_each()
        self.batches.append(batch)
        return [Window(tokens, short_cut) for tokens in batch]


def window(token, length=10, short_cut=True):
    return Window((token,) * length, short_cut)


def asking(*steps):
    """Work that asks for each list of windows in turn, and gives the answers."""
    answers = []
    for windows in steps:
        answers.append((yield windows))
    return answers


def endless(token):
    while True:
        yield [window(token, 100)]


def held(batcher):
    """Keep the only worker busy until the future is set, so that later work queues up."""
    started, release = threading.Event(), Future()

    def blocking():
        started.set()
        yield release.result(30)

    batcher.submit([blocking()])
    assert started.wait(30)
    return lambda: release.set_result([])


WINDOWS = st.lists(st.builds(window, st.integers(0, 5), st.integers(1, 3), st.booleans()))


@given(st.lists(st.lists(st.lists(WINDOWS, max_size=3), max_size=4), max_size=4), st.integers(1, 3))
def test_every_text_gets_the_scores_of_its_own_windows(jobs, threads):
    runtime = Echo(threads)
    batcher = Batcher(runtime)
    futures = [batcher.submit([asking(*steps) for steps in job]) for job in jobs]
    assert [future.result(30) for future in futures] == jobs
    assert [[batcher.run(asking(*steps)) for steps in job] for job in jobs] == jobs
    assert all(len(batch) <= 4 and len(set(map(len, batch))) == 1 for batch in runtime.batches)


def test_separate_requests_share_a_batch():
    runtime = Echo()
    batcher = Batcher(runtime)
    release = held(batcher)
    futures = [batcher.submit([asking([window(token)])]) for token in (1, 2, 3, 1)]
    release()
    for future in futures:
        future.result(30)
    assert runtime.batches == [[window(token).tokens for token in (1, 2, 3)]]


def test_one_request_uses_every_thread():
    runtime = Echo(3, before_each=threading.Barrier(3, timeout=30).wait)
    work = [asking([window(0, length)]) for length in range(11, 17)]
    assert len(Batcher(runtime).submit(work).result(30)) == 6


def test_a_short_text_does_not_wait_behind_a_large_request():
    runtime = Echo()
    batcher = Batcher(runtime)
    release = held(batcher)
    large = batcher.submit([asking([window(token, 100)]) for token in range(400)])
    small = batcher.submit([asking([window(0)], [window(1)])])
    release()
    small.result(30), large.result(30)
    assert [len(batch[0]) for batch in runtime.batches].index(100) == 2


def test_a_flow_is_served_in_order():
    runtime, flow = Echo(), Flow()
    batcher = Batcher(runtime)
    release = held(batcher)
    lengths = [[50, 40], [30, 20]]
    futures = [batcher.submit([asking([window(0, n)]) for n in job], flow) for job in lengths]
    release()
    for future in futures:
        future.result(30)
    assert [len(batch[0]) for batch in runtime.batches] == [50, 40, 30, 20]


def test_long_work_gets_its_share_and_stops_when_cancelled():
    runtime = Echo()
    batcher = Batcher(runtime)
    release = held(batcher)
    long = batcher.submit([endless(7)])
    short = batcher.submit([asking([window(token, 10 + token % 7)]) for token in range(300)])
    turns = Future()
    short.add_done_callback(lambda _: turns.set_result((long.cancel(), len(runtime.batches))))
    release()
    was_cancelled, batches = turns.result(30)
    assert was_cancelled
    assert runtime.batches.count([window(7, 100).tokens]) >= 30  # of about 3,900 tokens each
    batcher.submit([asking([window(0, 500)])]).result(30)
    assert len(runtime.batches) == batches + 1


def test_a_failure_reaches_its_own_request_and_the_worker_goes_on():
    def failing():
        yield [window(0)]
        raise ZeroDivisionError

    runtime = Echo()
    batcher = Batcher(runtime)
    with pytest.raises(ZeroDivisionError):
        batcher.submit([failing()]).result(30)
    runtime.before_each = lambda: [].pop()
    with pytest.raises(IndexError):
        batcher.submit([asking([window(1)])]).result(30)
    runtime.before_each = list
    assert batcher.submit([asking([window(2)])]).result(30) == [[[window(2)]]]


def test_check_many_batches_the_models_windows(monkeypatch):
    sizes, score = [], Runtime.score

    def counting(self, batch, *options, **named):
        sizes.append(len(batch))
        return score(self, batch, *options, **named)

    monkeypatch.setattr(Runtime, "score", counting)
    texts = [f"Room {first} {second} is free." for first in "abcdefg" for second in "hijklm"]
    list(Detector(model=TOY_MODEL, threads=1).check_many(texts))
    assert max(sizes) >= 8
