from contextlib import ExitStack
from pathlib import Path

import pytest


@pytest.fixture
def start(running):
    with ExitStack() as servers:
        yield lambda *flags, **variables: servers.enter_context(running(*flags, **variables))


@pytest.fixture(scope="package")
def server(running):
    with running() as server:
        yield server


@pytest.fixture(scope="package")
def english_only(running):
    """It serves a tiny model of format 1, which has four labels and lists no languages."""
    with running("--model", Path(__file__).parents[1] / "detect" / "stored" / "model-1") as server:
        yield server
