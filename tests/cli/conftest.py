import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest
from click.testing import CliRunner

from biasly.cli import main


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
