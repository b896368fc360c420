from contextlib import ExitStack

import pytest


@pytest.fixture
def start(running):
    with ExitStack() as servers:
        yield lambda *flags, **variables: servers.enter_context(running(*flags, **variables))


@pytest.fixture(scope="package")
def server(running):
    with running() as server:
        yield server
