"""Requests sent piece by piece, which an HTTP client will not do."""

import re
import socket
from contextlib import closing
from http.client import HTTPResponse


def start_request(server, start_of_body, header="Transfer-Encoding: chunked", path="/v1/check"):
    """Send the start of a request, and leave the connection open."""
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=30)
    if "chunked" in header:
        start_of_body = b"%x\r\n%s\r\n" % (len(start_of_body), start_of_body)
    connection.sendall(f"POST {path} HTTP/1.1\r\nHost: a\r\n{header}\r\n\r\n".encode())
    connection.sendall(start_of_body)
    return closing(connection)


def read_response(connection):
    response = HTTPResponse(connection)
    response.begin()
    return response.status, response.read().decode()


def in_flight(server):
    """The number of requests in progress, apart from the one that asks."""
    metrics = server.get("/metrics", headers={"Connection": "close"}).text
    return float(re.search(r"^biasly_requests_in_flight (.+)", metrics, re.MULTILINE)[1]) - 1
