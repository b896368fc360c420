"""Fixtures that run `biasly serve`."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

STORED_MODEL = Path(__file__).parent / "detect" / "stored" / "model-1"  # tiny, and of format 1


def wait_until(condition, explain=str):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.02)
    return result


class Server(httpx.Client):
    """A client of `biasly serve`, running as a process of its own on loopback."""

    def __init__(self, process, log_path):
        self.process, self.log = process, log_path.read_text
        found = self.wait_for(lambda: re.search(r"http://127\.0\.0\.1:(\d+)", self.log()))
        self.url, self.port = found[0], int(found[1])
        super().__init__(base_url=self.url, timeout=60, trust_env=False)
        self.wait_for(self._is_up)

    def wait_for(self, condition):
        def check():
            result = condition()
            assert result or self.process.poll() is None, self.log()
            return result

        return wait_until(check, self.log)

    def _is_up(self):
        try:
            return self.get("/healthz").is_success
        except httpx.ConnectError:
            return False


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    @contextmanager
    def running(*flags, **variables):
        log_path = tmp_path_factory.mktemp("server") / "log"
        flags = flags if "--port" in flags else ("--port", 0, *flags)
        command = [sys.executable, "-m", "biasly", "serve", *map(str, flags)]
        with log_path.open("w") as log:
            process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | variables)
        try:
            server = Server(process, log_path)
            yield server
            server.close()
        finally:
            process.terminate()
            process.wait(60)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        yield running


@pytest.fixture(scope="session")
def locked(running):
    """It takes the keys "first-key" and "second-key"."""
    with running(BIASLY_API_KEY="first-key second-key") as server:
        yield server
