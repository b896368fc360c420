"""Runs the built extension in a real Firefox, through Mozilla's Marionette client."""

import os
import shutil
import socket
from contextlib import contextmanager
from types import SimpleNamespace

from marionette_driver.addons import Addons
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from benchmarks.chromium import SOURCE

BUILT = SOURCE / "dist-firefox"
_NO_NETWORK = {"network.dns.disabled": True, "network.proxy.type": 0}
_KEYS = {"Alt": Keys.ALT, "Shift": Keys.SHIFT, "Control": Keys.CONTROL, "Enter": Keys.RETURN}


def find_firefox():
    return os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")


class Firefox:
    """Its one tab, with those methods of a Playwright page that the shared helpers call."""

    def __init__(self, marionette, built):
        self.marionette = marionette
        self.install(built)
        self.mouse = SimpleNamespace(click=self._click)
        self.keyboard = SimpleNamespace(press=self._press, insert_text=self._insert_text)

    def install(self, built):
        """It replaces any build that is installed."""
        self.goto("about:blank")  # a replaced build's page would close, and Firefox with it
        self.id = Addons(self.marionette).install(str(built), temp=True)

    def goto(self, url):
        self.marionette.navigate(url)

    def evaluate(self, expression):
        return self.marionette.execute_script(f"return ({expression})", sandbox=None)

    def in_browser(self, script, *arguments):
        """Run a script in the browser's own window, where `policy` is the extension's."""
        with self.marionette.using_context("chrome"):
            policy = f"const policy = WebExtensionPolicy.getByID({self.id!r});"
            return self.marionette.execute_script(policy + script, arguments)

    def _click(self, x, y):
        pointer = self.marionette.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        pointer.pointer_move(x, y).click().perform()

    def _press(self, combination):
        keyboard = self.marionette.actions.sequence("key", "keyboard")
        keys = [_KEYS.get(name, name) for name in combination.split("+")]
        for key in keys:
            keyboard.key_down(key)
        for key in reversed(keys):
            keyboard.key_up(key)
        keyboard.perform()

    def _insert_text(self, text):
        self.in_browser(
            "windowUtils.sendContentCommandEvent('insertText', null, arguments[0])", text
        )


@contextmanager
def launch(workspace, built):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    marionette = Marionette(
        bin=find_firefox(),
        port=port,
        headless=True,
        workspace=str(workspace),
        gecko_log=str(workspace / "gecko.log"),
        prefs=_NO_NETWORK,
        app_args=["--remote-allow-system-access"],
    )
    try:
        marionette.start_session()
        yield Firefox(marionette, built)
    finally:
        marionette.quit(in_app=False, clean=True)
        marionette.cleanup()
