from contextlib import ExitStack

import pytest

from tests.detect.write_toy_model import TOY_MODEL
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
def toy_server(running):
    """Its model has every label, each set by a cue word, and lists several languages."""
    with running("--model", TOY_MODEL) as server:
        yield server


@pytest.fixture(scope="package")
def english_only(running):
    """It serves a model of format 1, which has four labels and lists no languages."""
    with running("--model", STORED_MODEL) as server:
        yield server
