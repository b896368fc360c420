import json
from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import RootModel

from biasly.server.body import MAX_DEPTH, JsonLimits, parse_body
from biasly.server.errors import ApiError
from tests.server.sockets import in_flight, read_response, start_request

HELLO = {"text": "Hello"}
HUGE = json.dumps({"text": "The meeting ran late again. " * 100_000}).encode()
AWKWARD = st.text('"\\[]{},:a \ud83d', max_size=8)
JSON = st.recursive(
    AWKWARD | st.none() | st.integers(),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(AWKWARD, inner, max_size=5),
)


def longest_list(value):
    items = list(value.values()) if isinstance(value, dict) else value
    if not isinstance(items, list):
        return 0
    return max([len(items) * (items is value), *map(longest_list, items)])


@given(JSON, st.integers(1, 9))
def test_lists_are_counted_wherever_the_chunks_are_cut(value, size):
    body, limits, is_rejected = json.dumps({"a": value}).encode(), JsonLimits(3), False
    try:
        for start in range(0, len(body), size):
            limits.feed(body[start : start + size])
    except ApiError:
        is_rejected = True
    assert is_rejected == (longest_list(value) > 3)
    assert parse_body(body, RootModel[dict], unquoted_keys=True).root == {"a": value}


@pytest.mark.parametrize(
    ("start_of_body", "header", "status", "message"),
    [
        (b"", "Content-Length: 99999999999", 413, "4,194,304 bytes"),
        (b'{"text": "' + b"a" * 4_200_000, "Transfer-Encoding: chunked", 413, "4,194,304 bytes"),
        (b'{"texts": [' + b'"a",' * 1000, "Transfer-Encoding: chunked", 400, "1,000 items"),
        (b"[" * (MAX_DEPTH + 1), "Content-Length: 1000", 400, "32 deep"),
        (b"{" + b'"a":1,' * 9000, "Content-Length: 100000", 400, "1,000 items"),
    ],
    ids=["declared size", "streamed size", "texts", "nesting", "keys"],
)
def test_a_limit_is_enforced_before_the_body_ends(start_of_body, header, status, message, server):
    with start_request(server, start_of_body, header) as connection:
        answer = read_response(connection)
    assert answer[0] == status
    assert message in answer[1]


def test_small_texts_pass_huge_ones_whose_work_ends_when_their_clients_leave(start):
    server = start("--threads", 1, "--queue-size", 4)
    length = f"Content-Length: {len(HUGE)}"
    with start_request(server, HUGE, length) as first, start_request(server, HUGE, length):
        server.wait_for(lambda: in_flight(server) == 2)
        assert server.post("/v1/check", content=HUGE).status_code == 503
        assert all(server.post("/v1/check", json=HELLO).is_success for _ in range(10))
        first.setblocking(False)
        with pytest.raises(BlockingIOError):
            first.recv(1)
    server.wait_for(lambda: server.log().count("/v1/check 499") == 2)


def test_a_full_queue_is_rejected_in_each_protocols_format(start):
    server = start("--queue-size", 1)
    with start_request(server, b"{"):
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


def test_stalled_requests_without_a_valid_key_take_no_capacity(start):
    server = start("--queue-size", 1, BIASLY_API_KEY="right")
    headers = "Content-Length: 4000000\r\nContent-Type: multipart/mixed; boundary=b"
    part = b"--b\n\nPOST /v1alpha1/comments:analyze?key=wrong\n\n"
    with ExitStack() as stack:
        for path, operations in server.get("/openapi.json").json()["paths"].items():
            for query in ("", "?key=wrong") if "post" in operations else ():
                stack.enter_context(start_request(server, part, headers, path + query))
        server.headers["X-Api-Key"] = "right"
        server.wait_for(lambda: in_flight(server) == 2)  # the batches, which may yet show a key
        assert server.post("/v1/check", json=HELLO).is_success
        with start_request(server, part + b" " * 130_000, headers, "/batch") as connection:
            assert "API key not valid" in read_response(connection)[1]


def test_a_flood_is_rejected_by_its_expected_wait_before_the_queue_is_full(start):
    server = start("--threads", 1, "--queue-size", 1000)
    body = json.dumps({"text": "Women are too emotional to lead. " * 200}).encode()
    with ExitStack() as stack:
        length = f"Content-Length: {len(body)}"
        flood = [stack.enter_context(start_request(server, body, length)) for _ in range(150)]
        assert {read_response(connection)[0] for connection in flood} == {200, 503}
    assert server.post("/v1/check", content=body).is_success
