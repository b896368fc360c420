import pytest

from biasly.server.admission import AdmissionController
from biasly.server.backlog import Backlog
from biasly.server.errors import ApiError


def test_large_requests_leave_slots_for_small_ones():
    admission = AdmissionController(slots=2, max_body_bytes=100_000, backlog=Backlog(None))
    for _ in range(2):  # the second round shows that the first released everything
        with admission.admit() as reserve_first:
            reserve_first(100_000)
            with pytest.raises(ApiError, match="queue is full"), admission.admit() as reserve:
                reserve(100_000)
            with admission.admit() as reserve:
                reserve(500)
                with pytest.raises(ApiError, match="queue is full"):
                    admission.check()


def test_the_bytes_held_are_bounded():
    with AdmissionController(100, max_body_bytes=10_000, backlog=Backlog(None)).admit() as reserve:
        reserve(80_000)
        with pytest.raises(ApiError, match="queue is full"):
            reserve(80_001)
