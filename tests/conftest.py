import pytest
from hypothesis import settings

from biasly import Detector

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def detector():
    return Detector()
