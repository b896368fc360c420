"""Runs the built extension in a real Chromium, for the benchmark and the tests."""

import json
import os
import shutil
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import BrowserContext, Page, Playwright

SOURCE = Path(__file__).parent.parent / "extension"
BUILT = SOURCE / "dist"
NAMED_LOOPBACK = "server.test"  # this machine, under a name that does not show it
_LOOPBACK_ONLY = (
    f"--host-resolver-rules=MAP {NAMED_LOOPBACK} 127.0.0.1, MAP * ~NOTFOUND,"
    " EXCLUDE 127.0.0.1, EXCLUDE localhost"
)


def find_chromium() -> str | None:
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


class Extension:
    def __init__(self, context: BrowserContext) -> None:
        self.context = context
        workers = context.service_workers
        worker = workers[0] if workers else context.wait_for_event("serviceworker")
        self.origin = worker.url.rsplit("/", 1)[0]
        # This page can call the extension's APIs, runs none of its code, and outlives its worker.
        self.control_page = self.open(f"{self.origin}/manifest.json")

    def open(self, url: str) -> Page:
        page = self.context.new_page()
        page.goto(url)
        return page

    def configure(self, **settings: object) -> None:
        self.control_page.evaluate("settings => chrome.storage.local.set(settings)", settings)

    def badge(self, page: Page) -> str:
        script = """async url => {
            const tab = (await chrome.tabs.query({})).findLast(tab => tab.url === url);
            return chrome.action.getBadgeText({tabId: tab.id});
        }"""
        return str(self.control_page.evaluate(script, page.url))

    def popup(self, page: Page) -> Page:
        """Open the popup as if over this page."""
        popup = self.context.new_page()
        page.bring_to_front()
        popup.goto(f"{self.origin}/popup.html")
        popup.locator("#engine:not(:empty)").wait_for()  # its controls work from then on
        return popup

    def options(self) -> Page:
        """Open the options page, and wait until it has tried the engine and listed its labels."""
        options = self.open(f"{self.origin}/options.html")
        options.locator("#outcome:not(:empty)", has_not_text="Trying").wait_for()
        return options


@contextmanager
def launch(
    playwright: Playwright, profile: Path, flags: Sequence[str] = (), built: Path = BUILT
) -> Iterator[Extension]:
    with playwright.chromium.launch_persistent_context(
        profile,
        executable_path=find_chromium(),
        ignore_default_args=["--disable-extensions"],
        args=[f"--load-extension={built}", _LOOPBACK_ONLY, "--no-proxy-server", *flags],
    ) as context:
        yield Extension(context)


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serve(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def trace(
    texts: Sequence[str], model: Path, *, scored: bool = True, **thresholds: float
) -> list[dict[str, Any]]:
    """Get each text's sentences and verdict from the extension's code, run in Node.js."""
    command = ["node", "--import", "tsx", "scripts/trace.ts", str(model), json.dumps(thresholds)]
    command += [] if scored else ["--unscored"]
    written = subprocess.check_output(command, input=json.dumps(texts), cwd=SOURCE, text=True)
    traces: list[dict[str, Any]] = json.loads(written)
    return traces
