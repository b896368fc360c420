"""What one worker's routes share: the model, the queue and the keys."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fastapi import Request
from starlette.requests import ClientDisconnect

from biasly.detect.folder import open_model
from biasly.detect.judge import Judge
from biasly.detect.runtime import Reading, Runtime, usable_threads
from biasly.detect.steps import Result, Steps
from biasly.server.admission import Room
from biasly.server.feedback import Inbox
from biasly.server.keys import Client, Keys, presented_key
from biasly.server.rate_limit import RateLimiter
from biasly.server.scheduler import Scheduler
from biasly.server.settings import Settings

_SECONDS_BETWEEN_LOOKS = 0.5  # at whether the client is still there


class Service:
    def __init__(self, settings: Settings, scratch: Path) -> None:
        self.settings = settings
        threads = max(1, usable_threads(settings.threads) // settings.workers)
        folder = open_model(settings.model)
        self._one_core = Runtime(folder, 1, settings.short_cut)
        self._all_cores = self._one_core
        if threads > 1:
            self._all_cores = Runtime(folder, threads, settings.short_cut)
        judge = Judge.of(folder, self._read, settings.always_flag, settings.never_count)
        self.judge = judge.adjusted(settings.thresholds, settings.markup)
        self.keys = Keys(settings.keys)
        self.inbox = Inbox(settings.feedback_db)
        self.rates = RateLimiter(scratch / "rates.sqlite")
        self.room = Room(settings.queue_size, settings.max_body_bytes)
        self._scheduler = Scheduler(threads)

    def identify(self, request: Request) -> Client:
        client = self.keys.identify(presented_key(request.headers, request.query_params))
        request.state.client = client
        return client

    async def run(self, request: Request, work: Sequence[Steps[Result]]) -> list[Result]:
        """The results in order. The work stops if its client leaves."""
        shares = [asyncio.wrap_future(future) for future in self._scheduler.submit(work)]
        try:
            while shares and (await asyncio.wait(shares, timeout=_SECONDS_BETWEEN_LOOKS))[1]:
                if await request.is_disconnected():
                    raise ClientDisconnect
            results: dict[int, Any] = {}
            for share in shares:
                results |= share.result()
            return [results[index] for index in range(len(work))]
        finally:
            for share in shares:
                share.cancel()

    def _read(self, tokens: Sequence[int]) -> Reading:
        """A lone text gets every core. The two sessions give the same scores."""
        return (self._all_cores if self._scheduler.unfinished == 1 else self._one_core).read(tokens)


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
