"""The work that goes on beside requests: sending the outbox, saving counts and expiring texts."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, Protocol

import httpx2

from biasly.database.engine import StoreError
from biasly.review.outgoing import describe_failure, new_client
from biasly.review.store import outbox
from biasly.review.store.database import ReviewStore

_log = logging.getLogger("biasly")
_SECONDS_AFTER_FAILURE = 5


class Sender(Protocol):
    def send(self, client: httpx2.Client, key: str, payload: Mapping[str, Any]) -> None:
        """Raises httpx2.HTTPError unless the message has arrived."""


def repeat(name: str, task: Callable[[], object], seconds: float) -> None:
    """Run `task` for ever: at once if it returns something true, or else after `seconds`.

    The thread ends with the process, since all of its work is safe to cut short.
    """

    def run() -> None:
        while True:
            try:
                time.sleep(0 if task() else seconds)
            except Exception as error:
                cause = " ".join(str(error).split()) if isinstance(error, StoreError) else ""
                _log.error("%s failed. %s", name, cause or type(error).__name__)
                time.sleep(_SECONDS_AFTER_FAILURE)

    threading.Thread(target=run, name=name, daemon=True).start()


class Courier:
    """Each destination has its own, so that a slow one holds up no other."""

    def __init__(self, store: ReviewStore, destination: str, sender: Sender) -> None:
        self._store, self._destination, self._sender = store, destination, sender
        self._client = new_client()

    def send_next(self) -> bool:
        if not (message := outbox.lease_next(self._store, self._destination)):
            return False
        failure = None
        try:
            self._sender.send(self._client, message.key, message.payload)
        except httpx2.HTTPError as error:
            failure = describe_failure(error)
        except ValueError:
            failure = "an answer that is not JSON"
        will_retry = outbox.settle(self._store, message, failure)
        if failure:
            outcome = "It will be sent again." if will_retry else "It is dropped, after a week."
            _log.error("A message to %s failed: %s. %s", self._destination, failure, outcome)
        return True
