import hmac
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from biasly.detect.verdict import Scores, Span, Verdict

HATEFUL, CALM = "Women are too emotional to lead.", "The meeting starts at noon."
SECRET = "a-shared-secret"
WEBHOOK_SECRET = "whsec_" + "c2VjcmV0" * 4


def verdict(severity=2.0, groups=("women",), score=0.9):
    """A flagged verdict, or with no severity an unflagged one."""
    if severity is None:
        return Verdict(False, (), Scores(hate=0.01), 0.0, 1.0, (), (), "model")
    span = Span(0, 1, ("hate",), Scores(hate=score), None, groups)
    return Verdict(True, ("hate",), span.scores, severity, 1.0, (span,), (), "model")


def signature(body, secret=SECRET):
    return "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()


class Call(NamedTuple):
    path: str
    headers: dict
    body: bytes
    status: int


class Receiver(ThreadingHTTPServer):
    """Stands in for a site or a platform's API. `answer` gives a path's status and JSON."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.calls = f"http://127.0.0.1:{self.server_port}", []
        self.answer = lambda path: (200, {})

    def handle_error(self, *_):
        pass  # a sender that is killed leaves a broken connection


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(size := int(self.headers.get("Content-Length", 0)))
        if len(body) < size:
            return
        status, answer = self.server.answer(self.path)
        self.server.calls.append(Call(self.path, dict(self.headers), body, status))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST

    def log_message(self, *_):
        pass


@contextmanager
def receiving():
    with Receiver() as receiver:
        threading.Thread(target=receiver.serve_forever, args=[0.02], daemon=True).start()
        yield receiver
        receiver.shutdown()
