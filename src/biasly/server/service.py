"""What one worker's routes share: the model, the queue and the keys."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from fastapi import Request
from starlette.requests import ClientDisconnect

from biasly.detect.batcher import Result, Steps
from biasly.detect.cpu import usable_threads
from biasly.detect.detector import Detector
from biasly.server.admission import Room, overloaded
from biasly.server.feedback import FeedbackWriter
from biasly.server.keys import Client, Keys, presented_key
from biasly.server.rate_limit import RateLimiter
from biasly.server.settings import Settings

_SECONDS_BETWEEN_LOOKS = 0.5  # at whether the client is still there


class Service:
    def __init__(self, settings: Settings, scratch: Path) -> None:
        self.settings = settings
        threads = max(1, usable_threads(settings.threads) // settings.workers)
        self.detector = Detector(
            model=settings.model,
            threads=threads,
            thresholds=settings.thresholds,
            always_flag=settings.always_flag,
            never_count=settings.never_count,
            markup=settings.markup,
            short_cut=settings.short_cut,
        )
        self.detector.batcher.warm_up()
        self.labels = self.detector.pipeline.folder.labels
        self.keys = Keys(settings.keys)
        self._feedback = None
        if settings.feedback_db:
            self._feedback = FeedbackWriter(settings.feedback_db, settings.queue_size)
        self.rates = RateLimiter(scratch / "rates.sqlite")
        self.room = Room(settings.queue_size, settings.max_body_bytes)

    def identify(self, request: Request) -> Client:
        client = self.keys.identify(presented_key(request.headers, request.query_params))
        request.state.client = client
        return client

    async def store_feedback(self, text: str, claims: Sequence[str]) -> bool:
        with self.room.suspended():
            return self._feedback is not None and await self._feedback.store(text, claims)

    async def run(self, request: Request, work: Sequence[Steps[Result]]) -> list[Result]:
        """The results in order. The work stops if its client leaves."""
        if self.room.backlog.is_too_long:  # it may have grown while the body arrived
            raise overloaded()
        future = self.detector.batcher.submit(work)
        self.room.backlog.track(future, request.state.body_bytes, len(work))
        results = asyncio.wrap_future(future)
        try:
            while (await asyncio.wait([results], timeout=_SECONDS_BETWEEN_LOOKS))[1]:
                if await request.is_disconnected():
                    raise ClientDisconnect
            return results.result()
        finally:
            results.cancel()


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
