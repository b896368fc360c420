import json
import os
import re
import subprocess
from base64 import b64decode
from contextlib import contextmanager

import pytest

from benchmarks.chromium import BUILT, SOURCE, launch
from tests.extension.helpers import RACIST, SEXIST, eventually, hidden, underlined

SECRETS = """
<input type=password class=secret><input autocomplete=cc-number class=secret>
<textarea name=card_number class=secret></textarea>
<textarea id=clientSecretKey class=secret></textarea>
<textarea style="-webkit-text-security: disc" class=secret></textarea>
<div contenteditable aria-label="Password" class=secret></div>
"""


@pytest.fixture
def recorded(playwright, tmp_path, toy_built):
    """A browser that logs all its traffic. The log is complete once the browser has closed."""
    path = tmp_path / "net.json"

    @contextmanager
    def recorded():
        flags = [f"--log-net-log={path}", "--net-log-capture-mode=Everything"]
        events = []
        with launch(playwright, tmp_path / "profile", flags, toy_built) as extension:
            yield extension, events
        events += [event.get("params", {}) for event in json.loads(path.read_bytes())["events"]]

    return recorded


def read_and_write(extension, site):
    page = extension.open(f"{site}/thread.html")
    eventually(lambda: hidden(page), SEXIST + RACIST)
    page.evaluate("markup => document.body.insertAdjacentHTML('beforeend', markup)", SECRETS)
    for field in page.locator(".secret").all():
        field.fill("opensesame 4242")
        # A timer in the page runs after the shorter one that would send the text.
        page.evaluate("new Promise(resolve => setTimeout(resolve, 350))")
    page.fill("[name=reply]", f"Tomatoes. {SEXIST}")
    eventually(lambda: underlined(page), [SEXIST])
    page.get_by_role("status").get_by_role("button", name="This was wrong").click()
    eventually(lambda: underlined(page), [])


def requested(events):
    """Chromium's own requests have no origin behind them."""
    return {event["url"] for event in events if "://" in event.get("initiator", "")}


def test_on_the_device_it_makes_no_request(recorded, site):
    with recorded() as (extension, events):
        read_and_write(extension, site)
        extension.options().get_by_text("Working on this device").wait_for()
    assert any(event.get("url") == f"{site}/thread.html" for event in events)
    assert requested(events) == set()


def test_a_server_gets_drafts_but_no_secret(recorded, site, toy_server):
    with recorded() as (extension, events):
        extension.configure(engine="server", address=toy_server.url, key="first-key")
        read_and_write(extension, site)
    assert requested(events) == {f"{toy_server.url}/v1/settings", f"{toy_server.url}/v1/check"}
    traffic = b"".join(b64decode(event["bytes"]) for event in events if "bytes" in event)
    assert b"Tomatoes" in traffic
    assert b"opensesame" not in traffic


def test_it_asks_for_little_and_runs_only_its_own_code():
    manifest = json.loads((BUILT / "manifest.json").read_text())
    assert manifest["permissions"] == ["storage", "offscreen"]
    assert "collects nothing" in (BUILT / "PRIVACY.txt").read_text()
    assert "web_accessible_resources" not in manifest
    policy = manifest["content_security_policy"]["extension_pages"]
    assert re.search("script-src ([^;]*)", policy)[1] == "'self' 'wasm-unsafe-eval'"


def test_the_build_does_not_let_npm_look_for_updates(tmp_path):
    no_other_settings = [f"--{kind}config={tmp_path / kind}" for kind in ("user", "global")]
    command = ["npm", "--prefix", SOURCE, *no_other_settings, "config", "get", "update-notifier"]
    answer = subprocess.check_output(command, env={"PATH": os.environ["PATH"]}, text=True)
    assert answer.strip() == "false"
