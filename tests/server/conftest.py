from contextlib import ExitStack

import pytest

from tests.serving import STORED_MODEL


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
    """It serves a model of format 1, which has four labels and lists no languages."""
    with running("--model", STORED_MODEL) as server:
        yield server
