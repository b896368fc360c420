import json
import socket
from contextlib import closing
from http.client import HTTPResponse

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biasly.server.body import MAX_DEPTH, JsonShape, parse_object
from biasly.server.refusal import Refusal

HELLO = {"text": "Hello"}
HUGE = json.dumps({"text": "The meeting ran late again. " * 100_000}).encode()
AWKWARD = st.text('"\\[]{},:a \ud83d', max_size=8)
JSON = st.recursive(
    AWKWARD | st.none() | st.integers(),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(AWKWARD, inner, max_size=5),
)


def begin(server, start_of_body, header="Transfer-Encoding: chunked"):
    """Send the start of a request, and leave the connection open."""
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
    if "chunked" in header:
        start_of_body = b"%x\r\n%s\r\n" % (len(start_of_body), start_of_body)
    connection.sendall(f"POST /v1/check HTTP/1.1\r\nHost: a\r\n{header}\r\n\r\n".encode())
    connection.sendall(start_of_body)
    return closing(connection)


def answer_on(connection):
    response = HTTPResponse(connection)
    response.begin()
    return response.status, response.read().decode()


def in_flight(server):
    (line,) = [line for line in server.get("/metrics").text.splitlines() if "flight " in line[:27]]
    return float(line.split()[1]) - 1


def longest_list(value):
    items = list(value.values()) if isinstance(value, dict) else value
    if not isinstance(items, list):
        return 0
    return max([len(items) * (items is value), *map(longest_list, items)])


@given(JSON, st.integers(1, 9))
def test_lists_are_counted_wherever_the_chunks_are_cut(value, size):
    body, shape, is_refused = json.dumps({"a": value}).encode(), JsonShape(3), False
    try:
        for start in range(0, len(body), size):
            shape.inspect(body[start : start + size])
    except Refusal:
        is_refused = True
    assert is_refused == (longest_list(value) > 3)
    assert parse_object(body) == {"a": value}


@pytest.mark.parametrize(
    ("start_of_body", "header", "status", "complaint"),
    [
        (b"", "Content-Length: 99999999999", 413, "4,194,304 bytes"),
        (b'{"text": "' + b"a" * 4_200_000, "Transfer-Encoding: chunked", 413, "4,194,304 bytes"),
        (b'{"texts": [' + b'"a",' * 1000, "Transfer-Encoding: chunked", 400, "1,000 items"),
        (b"[" * (MAX_DEPTH + 1), "Content-Length: 1000", 400, "32 deep"),
        (b"{" + b'"a":1,' * 9000, "Content-Length: 100000", 400, "1,000 items"),
    ],
    ids=["declared size", "streamed size", "texts", "nesting", "keys"],
)
def test_a_limit_is_enforced_before_the_body_ends(start_of_body, header, status, complaint, server):
    with begin(server, start_of_body, header) as connection:
        answer = answer_on(connection)
    assert answer[0] == status
    assert complaint in answer[1]


def test_small_texts_pass_huge_ones_whose_work_ends_when_their_clients_leave(start):
    server = start("--threads", 1, "--queue-size", 4)
    length = f"Content-Length: {len(HUGE)}"
    with begin(server, HUGE, length) as first, begin(server, HUGE, length):
        server.wait_for(lambda: in_flight(server) == 2)
        assert server.post("/v1/check", content=HUGE).status_code == 503
        assert all(server.post("/v1/check", json=HELLO).is_success for _ in range(10))
        first.setblocking(False)
        with pytest.raises(BlockingIOError):
            first.recv(1)
    server.wait_for(lambda: server.log().count("/v1/check 499") == 2)


def test_a_full_queue_is_refused_in_each_protocols_words(start):
    server = start("--queue-size", 1)
    with begin(server, b"{"):
        server.wait_for(lambda: server.get("/readyz").status_code == 503)
        assert server.get("/healthz").is_success
        for path, field, value in [
            ("/v1/check", "code", "overloaded"),
            ("/v1/moderations", "type", "server_error"),
            ("/v1alpha1/comments:analyze", "status", "UNAVAILABLE"),
        ]:
            response = server.post(path, json={})
            assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
            assert response.json()["error"][field] == value
    server.wait_for(lambda: server.post("/v1/check", json=HELLO).is_success)
    assert "ERROR" not in server.log()


@pytest.mark.parametrize("workers", [1, 2])
def test_a_shutdown_finishes_the_request_in_flight(workers, start):
    server, body = start("--workers", workers), json.dumps(HELLO).encode()
    with begin(server, body[:3], f"Content-Length: {len(body)}") as connection:
        server.wait_for(lambda: in_flight(server) == 1)
        server.process.terminate()
        server.wait_for(lambda: "Waiting for connections" in server.log())
        connection.sendall(body[3:])
        assert answer_on(connection)[0] == 200
    assert server.process.wait(30) == 0
