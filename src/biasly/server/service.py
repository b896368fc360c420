"""The state that one worker's routes share."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from fastapi import Request
from starlette.requests import ClientDisconnect

from biasly.detect.batcher import Result, Steps
from biasly.detect.cpu import usable_threads
from biasly.detect.detector import Detector
from biasly.server.admission import AdmissionController, overloaded
from biasly.server.auth import Client, find_key
from biasly.server.backlog import Backlog
from biasly.server.feedback import FeedbackWriter
from biasly.server.rate_limit import RateLimiter
from biasly.server.settings import Settings
from biasly.server.verdict_counts import CountingPipeline

_DISCONNECT_POLL_SECONDS = 0.5


class Service:
    def __init__(self, settings: Settings, scratch: Path) -> None:
        self.settings = settings
        threads = max(1, usable_threads(settings.detector["threads"]) // settings.workers)
        self.detector = Detector(**{**settings.detector, "threads": threads})
        self.detector.pipeline = CountingPipeline.of(self.detector.pipeline)
        self.detector.batcher.warm_up()
        self.labels = self.detector.pipeline.folder.labels
        self.languages = self.detector.pipeline.folder.languages or ("en",)
        self.rate_limiter = RateLimiter(scratch / "rates.sqlite")
        self._backlog = backlog = Backlog(self.detector.batcher)
        self.admission = AdmissionController(settings.queue_size, settings.max_body_bytes, backlog)
        self._feedback = None
        if settings.feedback_db:
            self._feedback = FeedbackWriter(settings.feedback_db, settings.queue_size)

    def authenticate(self, request: Request) -> Client:
        client = self.settings.keys.authenticate(find_key(request.headers, request.query_params))
        request.state.client = client
        return client

    async def score(
        self,
        request: Request,
        work: Sequence[Steps[Result]],
        charged: int = 1,
        may_refuse: bool = True,
    ) -> list[Result]:
        """Run each text's steps and return the results in order, unless the client disconnects.

        `charged` is how many of the texts already count against the client's rate limit.
        """
        state = request.state
        if may_refuse and self._backlog.is_overloaded():  # it may have grown as the body arrived
            raise overloaded()
        self.rate_limiter.consume(state.client, len(work) - charged, overdraw=True)
        results = asyncio.wrap_future(self._backlog.submit(work, state.body_bytes))
        try:
            while (await asyncio.wait([results], timeout=_DISCONNECT_POLL_SECONDS))[1]:
                if await request.is_disconnected():
                    raise ClientDisconnect
        finally:
            results.cancel()  # this stops any work that is unfinished
        state.texts = len(results.result())
        return results.result()

    async def store_feedback(self, text: str, claims: Sequence[str]) -> bool:
        with self.admission.slot_released():
            return self._feedback is not None and await self._feedback.store(text, claims)


def get_service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service
