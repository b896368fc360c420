"""A web site on loopback, and harmless text to fill it with."""

import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random

WORDS = """the our every that this council garden library river market school bridge station museum
opens closes meets grows waits moves near beside before after today early slowly again""".split()
VOTE_COLUMNS = ",".join(f"answerForQ{question}.Worker{n}" for question in (1, 2) for n in (1, 2, 3))


def sentence(seed, *cues):
    words = Random(str(seed)).sample(WORDS, 9)
    return f"We hear the {' '.join([*cues, *words])}."


def article(seed, comments=(), links=(), head=""):
    paragraphs = "".join(f"<p>{sentence((seed, n))} {sentence((seed, n, 2))}</p>" for n in range(3))
    output = "".join(
        f'<li class="comment"><div class="comment-author"><b>secret_name_{n}</b> says:</div>'
        f'<div class="comment-content"><p>{text}</p></div></li>'
        for n, text in enumerate(comments)
    )
    return (
        f"<!doctype html><html><head><title>News</title>{head}</head><body>"
        f"<nav>{''.join(f'<a href={link!r}>Menu item</a>' for link in links)}</nav>"
        f'<article><p class="byline">By secret_name</p>{paragraphs}</article>'
        f'<div id="comments"><ol class="comment-list">{output}</ol></div></body></html>'
    )


class Site(ThreadingHTTPServer):
    """A page is its HTML, a (status, headers, body), or a function that gives one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.pages, self.asked, self.times = (
            f"http://127.0.0.1:{self.server_port}",
            {},
            [],
            [],
        )

    def handle_error(self, request, client_address):
        pass  # a crawler that was killed


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.times.append(time.monotonic())
        page = self.server.pages.get(self.path.partition("?")[0], (404, {}, ""))
        page = page(self) if callable(page) else page
        status, headers, body = page if isinstance(page, tuple) else (200, {}, page)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        usual = {"Content-Type": "text/html; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with Site() as site:
        threading.Thread(target=site.serve_forever, args=[0.02], daemon=True).start()
        yield site
        site.shutdown()
