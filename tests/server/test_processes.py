import json
import sqlite3
from contextlib import ExitStack, closing

import psutil
import pytest

from tests.server.sockets import in_flight, read_response, start_request
from tests.serving import wait_until


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("workers", [1, 2])
def test_a_shutdown_finishes_the_request_in_flight(workers, start):
    server, body = start("--workers", workers), b'{"text": "Hello"}'
    with start_request(server, body[:3], f"Content-Length: {len(body)}") as connection:
        server.wait_for(lambda: in_flight(server) == 1)
        server.process.terminate()
        server.wait_for(lambda: "Waiting for connections" in server.log())
        connection.sendall(body[3:])
        assert read_response(connection)[0] == 200
    assert server.process.wait(30) == 0


def test_a_locked_feedback_database_holds_up_neither_scoring_nor_shutdown(start, tmp_path):
    server = start("--feedback-db", tmp_path / "corpus.db", "--queue-size", 2, "--threads", 1)
    suggestion = {"comment": {"text": "We met at noon."}, "attributeScores": {"TOXICITY": {}}}
    part = f"--b\n\nPOST /v1alpha1/comments:suggestscore\n\n{json.dumps(suggestion)}\n--b--"
    calls = {"/v1/feedback": '{"text": "We left at nine.", "labels": []}', "/batch": part}
    with closing(sqlite3.connect(tmp_path / "corpus.db")) as other, ExitStack() as stack:
        other.execute("BEGIN IMMEDIATE")
        waiting = []
        for path, body in calls.items():
            headers = f"Content-Length: {len(body)}\r\nContent-Type: multipart/mixed; boundary=b"
            waiting.append(stack.enter_context(start_request(server, body.encode(), headers, path)))
        server.wait_for(lambda: in_flight(server) == 2 and server.get("/readyz").is_success)
        assert server.post("/v1/check", json={"text": "Hello"}).is_success
        assert "not stored" not in server.log()
        server.process.terminate()
        assert all("could not be stored" in read_response(one)[1] for one in waiting)
        assert server.process.wait(30) == 0


def test_killed_processes_leave_no_stuck_gauge_no_worker_and_no_private_file(start, tmp_path):
    (tmp_path / "terms.txt").write_text("heron\n")
    (scratch := tmp_path / "scratch").mkdir()
    server = start("--workers", 2, "--always-flag", tmp_path / "terms.txt", TMPDIR=str(scratch))
    parent = psutil.Process(server.process.pid)
    with start_request(server, b"{") as connection:
        server.wait_for(lambda: in_flight(server) == 1)
        for worker in parent.children():
            if any(one.raddr == connection.getsockname() for one in worker.net_connections()):
                worker.kill()
        server.wait_for(lambda: "died" in server.log() and in_flight(server) == 0)
    assert server.post("/v1/check", json={"text": "A heron flew by."}).json()["flagged"]

    children = parent.children()
    parent.kill()
    try:
        wait_until(lambda: not any(map(is_alive, children)))
    finally:
        for process in filter(is_alive, children):
            process.kill()
    left = [path.read_bytes() for path in scratch.rglob("*") if path.is_file()]
    assert left
    assert not any(b"heron" in content for content in left)
