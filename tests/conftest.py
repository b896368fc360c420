import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest
from click.testing import CliRunner
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

from benchmarks.chromium import find_chromium
from biasly import Detector
from biasly.cli import main
from biasly.detect.folder import BUNDLED
from tests.detect.write_toy_model import TOY_MODEL

# Tests run side by side, where PyTorch's threads spend more time waiting than working.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """A real browser can drop a key on a busy machine, so its tests get a second try.

    The summary counts and names each one that needed it.
    """
    for item in items:
        if "playwright" in item.fixturenames or item.path.name == "test_firefox.py":
            item.add_marker(pytest.mark.flaky(reruns=1))


@pytest.fixture(scope="session")
def detector():
    return Detector(model=BUNDLED)


@pytest.fixture(scope="session")
def toy():
    return Detector(model=TOY_MODEL)


@pytest.fixture(scope="module")
def _toy_by_default():
    """In this process, the toy model takes the bundled one's place. Another needs --model."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("biasly.detect.folder.BUNDLED", TOY_MODEL)
        yield


@pytest.fixture
def biasly():
    """Run a command in this process, with its output piped."""

    def biasly(*arguments, stdin=None):
        return CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)

    return biasly


@pytest.fixture
def start():
    """Start a command as a process of its own."""
    processes = []

    def start(*arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        processes.append(subprocess.Popen([sys.executable, "-m", "biasly", *arguments], **options))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def in_terminal(start):
    """Run a command in a pseudo-terminal, and give all that it drew."""

    def in_terminal(*arguments, **variables):
        ours, theirs = pty.openpty()
        inherited = {name: value for name, value in os.environ.items() if "COLOR" not in name}
        environment = {**inherited, "TERM": "xterm", "COLUMNS": "100", **variables}
        start(*arguments, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
        os.close(theirs)
        drawn = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(ours, 4096):
                drawn += chunk
        os.close(ours)
        return drawn.decode()

    return in_terminal


@pytest.fixture(scope="session")
def require():
    """Skip for want of a program, except under CI."""

    def require(found, remedy):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(remedy)

    return require


@pytest.fixture(scope="module")
def playwright(require):
    require(find_chromium(), "Install Chromium, or set CHROMIUM.")
    with sync_playwright() as playwright:
        expect.set_options(timeout=20_000)
        yield playwright


@pytest.fixture(scope="module")
def browser(playwright):
    return playwright.chromium.launch(executable_path=find_chromium())


@pytest.fixture
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
