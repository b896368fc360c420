import json
import secrets
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

from biasly.scan.ray_scorer import PRIVATE_ENVIRONMENT

pytestmark = pytest.mark.usefixtures("_in_scratch_folder")


@pytest.fixture
def environment(monkeypatch):
    with TemporaryDirectory(prefix="ray") as home:  # short, as a socket's path must be
        folders = dict.fromkeys(("HOME", "TMPDIR", "RAY_TMPDIR"), home)
        for name, value in {**PRIVATE_ENVIRONMENT, **folders}.items():
            monkeypatch.setenv(name, value)
        yield Path(home)


@pytest.fixture
def cluster(environment, monkeypatch):
    """The head's address, and the process of the worker node."""
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    command = [sys.executable, Path(__file__).with_name("ray_cluster.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as ray:
        _, address, worker = next(line for line in ray.stdout if line.startswith("ready")).split()
        yield address, psutil.Process(int(worker))
        ray.communicate()


def kill(node):
    for process in [node, *node.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def write_comments(count):
    endings = ["ran late.", "was useful.", "ended. Women are too emotional to lead."]
    Path("a.txt").write_text("".join(f"Meeting {n} {endings[n % 3]}\n" for n in range(count)))


def is_scoring(node):
    for process in node.children(recursive=True):
        with suppress(psutil.Error):
            if "MapWorker" in (title := " ".join(process.cmdline())) and "submit" in title:
                return True
    return False


def test_a_local_ray_gives_what_a_plain_scan_gives(environment, start, biasly):
    write_comments(300)
    with Path("a.txt").open("a") as file:
        file.write("Meeting 2 was useful.\n" * 3)
    quoting = {"body": "&gt; Women are too emotional to lead.\n\nNo.", "subreddit": "gardens"}
    Path("b.jsonl").write_text(json.dumps(quoting))  # its markup must reach the actor
    flags = ["a.txt", "b.jsonl", "--threshold", "toxicity=0.01", "--flag-on", "toxicity"]
    written, said = start("scan", *flags, "--ray").communicate(timeout=240)
    plain = biasly("scan", *flags)
    assert written == plain.stdout_bytes
    assert said.endswith(plain.stderr_bytes)
    assert [path for path in environment.rglob("*") if path.is_file()] == []


def test_a_worker_that_dies_loses_and_doubles_nothing(cluster, start, biasly):
    write_comments(2500)
    address, worker = cluster
    scan = start("scan", "a.txt", "-o", "ray.csv", "--ray", address)
    while not is_scoring(worker):
        assert scan.poll() is None, scan.stderr.read()
        time.sleep(0.02)
    kill(worker)
    _, said = scan.communicate(timeout=300)
    assert scan.returncode == 0, said
    biasly("scan", "a.txt", "-o", "plain.csv", "--threads", 1)
    assert Path("ray.csv").read_bytes() == Path("plain.csv").read_bytes()


def test_an_address_with_no_ray_is_refused(biasly):
    write_comments(1)
    result = biasly("scan", "a.txt", "--ray", f"127.0.0.1:{free_port()}")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "No Ray answers at 127.0.0.1" in result.stderr


def test_a_local_ray_does_not_ask_which_cloud_it_is_in(environment, monkeypatch):
    from ray._common.usage.usage_lib import get_cloud_from_metadata_requests

    attempts = []

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise OSError

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    assert (get_cloud_from_metadata_requests(), attempts) == ("unknown", [])


def test_a_local_ray_keeps_to_the_cpu_quota_and_spills_no_text(environment, biasly, monkeypatch):
    given = {}

    def refuse(_, **options):
        given.update(options)
        raise ConnectionError

    write_comments(1)
    monkeypatch.setattr("biasly.detect.cpu._quotas", lambda: [1])
    monkeypatch.setattr("ray.init", refuse)
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    assert "Could not start Ray" in biasly("scan", "a.txt", "--ray", "--threads", 8).stderr
    assert (given["num_cpus"], given["include_dashboard"]) == (1, False)
    assert given["_system_config"] == {"automatic_object_spilling_enabled": False}
