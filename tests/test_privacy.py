"""Scoring stores nothing in the home folder and tries no connection, in any library or thread."""

import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

COMMENTS = Path(__file__).parent.parent / "examples" / "comments.csv"


@pytest.fixture
def traced(tmp_path, require):
    """Start a command under strace. At the end, see that it left no file and called no address."""
    require(shutil.which("strace"), "Install strace.")
    home, temporary, trace = tmp_path / "home", tmp_path / "temporary", tmp_path / "trace"
    home.mkdir(), temporary.mkdir()
    strace = [shutil.which("strace"), "-f", "--seccomp-bpf", "-o", trace]
    strace += ["-e", "trace=execve,connect,sendto,sendmsg,sendmmsg"]

    def start(*arguments):
        # Nothing is inherited: libraries keep quiet under CI, and this process has the switches.
        environment = {"HOME": home, "TMPDIR": temporary}
        command = [*strace, sys.executable, "-m", "biasly", *arguments]
        return subprocess.Popen(command, env=environment, cwd=tmp_path, stderr=subprocess.PIPE)

    yield start
    assert "execve(" in trace.read_text()
    assert re.findall(r".*sa_family=AF_INET.*", trace.read_text()) == []
    assert [*home.iterdir(), *temporary.iterdir()] == []


@pytest.mark.parametrize(
    "arguments",
    [["check", "Hello"], ["scan", COMMENTS, "-o", "out.xlsx"]],
    ids=["check", "scan"],
)
def test_a_command_leaves_nothing_and_calls_nobody(arguments, traced):
    with traced(*arguments) as process:
        complaint = process.communicate(timeout=120)[1]
    assert process.returncode == 0, complaint


def test_an_idle_server_leaves_nothing_and_calls_nobody(traced):
    with traced("serve", "--port", "0") as process:
        assert any(b"http://127.0.0.1:" in line for line in process.stderr)
        time.sleep(3)  # telemetry is sent from a timer
        (server,) = psutil.Process(process.pid).children()
        server.send_signal(signal.SIGTERM)
        process.communicate(timeout=60)
    assert process.returncode == 0
