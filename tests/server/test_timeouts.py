import socket
import threading
import time

import pytest
import uvicorn
from fastapi import FastAPI, Request, Response

from biasly.server import body, connection
from biasly.server.error_handler import handle_error
from biasly.server.errors import ApiError
from tests.server.sockets import read_response
from tests.serving import wait_until

TIMEOUT = 0.3
WHOLE = b"GET /small HTTP/1.1\r\nHost: a\r\n\r\n"

app = FastAPI(exception_handlers={ApiError: handle_error})


@app.get("/{size}")
def download(size: str):
    time.sleep(2 * TIMEOUT if size == "slow" else 0)
    return Response(b"a" * (30_000_000 if size == "huge" else 1))


@app.post("/upload")
async def upload(request: Request):
    return await body.BodyReader(request, 100, lambda _: None).read()


@pytest.fixture
def served(monkeypatch):
    """A client's socket, a function that starts the server, and the server's state."""
    for module in (body, connection):
        monkeypatch.setattr(module, "CLIENT_TIMEOUT_SECONDS", TIMEOUT)
    options = {"timeout_keep_alive": 600, "timeout_graceful_shutdown": 1, "log_config": None}
    server = uvicorn.Server(uvicorn.Config(app, http=connection.TimeoutProtocol, **options))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        client = socket.create_connection(listener.getsockname(), timeout=30)
        with client:
            yield client, thread.start, server.server_state
        server.should_exit = True
        thread.join()


@pytest.mark.parametrize("sent", [b"", b"POST /upload HTTP/1.1\r\nHos"])
def test_a_connection_without_whole_headers_is_closed(sent, served):
    client, start, _ = served
    client.sendall(sent)
    start()
    assert client.recv(1) == b""


@pytest.mark.parametrize(
    "first", [WHOLE, b"POST /absent HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n"]
)
def test_so_is_one_that_stalls_after_a_response(first, served):
    client, start, _ = served
    client.sendall(first)
    start()
    read_response(client)
    client.sendall(b"GET /sm")
    assert client.recv(1) == b""


def test_a_stalled_body_gets_408_and_is_closed(served):
    client, start, _ = served
    client.sendall(b"POST /upload HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n{")
    start()
    assert read_response(client)[0] == 408
    assert client.recv(1) == b""


def test_an_unread_response_is_dropped(served):
    client, start, state = served
    client.sendall(WHOLE.replace(b"small", b"huge"))
    start()
    wait_until(lambda: state.total_requests and not state.connections)


def test_slow_work_and_an_idle_connection_are_not_cut_off(served):
    client, start, _ = served
    client.sendall(WHOLE.replace(b"small", b"slow"))
    start()
    assert read_response(client) == (200, "a")
    time.sleep(2 * TIMEOUT)
    client.sendall(WHOLE)
    assert read_response(client) == (200, "a")
