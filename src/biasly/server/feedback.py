"""Stores clients' corrections in a corpus, if the operator names one."""

import asyncio
import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from queue import Full, Queue

from biasly.errors import BiaslyError
from biasly.server.errors import ApiError, ErrorCode

MAX_FEEDBACK_LENGTH = 20_480  # code points; people will have to read it
_TIMEOUT_SECONDS = 5


class FeedbackWriter:
    """Writes on a daemon thread, so that a locked database holds up neither scoring nor exit."""

    def __init__(self, database: str, max_pending: int) -> None:
        from biasly.corpus.collect.feedback import Feedback  # it needs the corpus extra

        self._pending: Queue[tuple[Future[bool], str, Sequence[str]]] = Queue(max_pending)
        self._stalled: Future[bool] = Future()  # the last write that outlasted the timeout
        threading.Thread(target=self._write, args=[Feedback(database).keep], daemon=True).start()

    async def store(self, text: str, claims: Sequence[str]) -> bool:
        """Returns False for a text that the corpus does not accept."""
        future: Future[bool] = Future()
        try:
            if self._stalled.running():
                raise TimeoutError
            self._pending.put_nowait((future, text, claims))
            return await asyncio.wait_for(asyncio.wrap_future(future), _TIMEOUT_SECONDS)
        except (BiaslyError, Full, TimeoutError) as error:
            if future.running():
                self._stalled = future
            reason = str(error) or "The database is busy or locked."
            logging.getLogger("biasly").error("Feedback was not stored. %s", reason)
            message = "The feedback could not be stored. Send it again later."
            raise ApiError(message, ErrorCode.OVERLOADED, {"Retry-After": "60"}) from None

    def _write(self, store: Callable[[str, Sequence[str]], bool]) -> None:
        while True:
            future, text, claims = self._pending.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(store(text, claims))
                except Exception as error:
                    future.set_exception(error)
