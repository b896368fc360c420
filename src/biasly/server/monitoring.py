"""A log line and metrics for each request, with nothing in them that a client wrote."""

import logging
import os
import time
import traceback
from http import HTTPMethod

from fastapi import Request
from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram
from prometheus_client import generate_latest as exposition
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from biasly.server.errors import error_response
from biasly.server.keys import ANYONE

_log = logging.getLogger("biasly")

_REQUESTS = Counter("biasly_requests", "Requests answered.", ["route", "status", "key"])
_TEXTS = Counter("biasly_texts", "Texts answered.", ["route", "key"])
_IN_FLIGHT = Gauge("biasly_requests_in_flight", "Requests under way.", multiprocess_mode="livesum")
_SECONDS = Histogram(
    "biasly_request_seconds",
    "Time to answer.",
    ["route"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.4, 0.8, 3, 10, 60),  # Coral waits for 0.8
)


def metrics() -> bytes:
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return exposition(REGISTRY)
    all_workers = CollectorRegistry()
    MultiProcessCollector(all_workers)  # type: ignore[no-untyped-call]
    return exposition(all_workers)


class Monitor:
    def __init__(self, app: ASGIApp, quiet: bool) -> None:
        self._app, self._quiet = app, quiet

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), 0

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            with _IN_FLIGHT.track_inprogress():
                await self._app(scope, receive, noting_status)
        except Exception as error:
            # An exception's own message may quote the text.
            frames = "".join(traceback.format_tb(error.__traceback__))
            _log.error("A request failed with %s at:\n%s", type(error).__name__, frames)
            if not status:
                await (await error_response(Request(scope), error))(scope, receive, noting_status)
        self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        route = getattr(scope.get("route"), "path", "other")  # never the path as it was sent
        state = scope.get("state", {})
        key, texts = state.get("client", ANYONE).name, state.get("texts", 0)
        _REQUESTS.labels(route, status, key).inc()
        _SECONDS.labels(route).observe(seconds)
        if texts:
            _TEXTS.labels(route, key).inc(texts)
        if not self._quiet:
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
            _log.info(
                "%s %s %d %.0fms texts=%d %s", method, route, status, 1e3 * seconds, texts, key
            )
