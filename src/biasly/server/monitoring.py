"""Logs and counts each request, without recording anything that a client wrote."""

import logging
import os
import time
import traceback
from http import HTTPMethod

from fastapi import Request
from prometheus_client import (
    REGISTRY,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    generate_latest,
)
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from biasly.server.auth import ANONYMOUS
from biasly.server.error_handler import handle_error

_log = logging.getLogger("biasly")

_REQUESTS = Counter("biasly_requests", "Requests answered.", ["route", "status", "key"])
_TEXTS = Counter("biasly_texts", "Texts answered.", ["route", "key"])
_IN_FLIGHT = Gauge("biasly_requests_in_flight", "Requests under way.", multiprocess_mode="livesum")
_SECONDS = Histogram(
    "biasly_request_seconds",
    "Time to answer.",
    ["route"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.4, 0.8, 3, 10, 60),  # Coral gives up at 0.8
)


def render_metrics() -> bytes:
    if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
        return generate_latest(REGISTRY)
    all_workers = CollectorRegistry()
    MultiProcessCollector(all_workers)  # type: ignore[no-untyped-call]
    return generate_latest(all_workers)


class MonitoringMiddleware:
    def __init__(self, app: ASGIApp, quiet: bool) -> None:
        self._app, self._quiet = app, quiet

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), 0

        async def send_and_record(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            with _IN_FLIGHT.track_inprogress():
                await self._app(scope, receive, send_and_record)
        except Exception as error:
            # Only the frames are logged, since the exception's message may quote the text.
            frames = "".join(traceback.format_tb(error.__traceback__))
            _log.error("A request failed with %s at:\n%s", type(error).__name__, frames)
            if not status:
                await (await handle_error(Request(scope), error))(scope, receive, send_and_record)
        self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        route = getattr(scope.get("route"), "path", "other")  # the client's path could hold text
        state = scope.get("state", {})
        key, texts = state.get("client", ANONYMOUS).name, state.get("texts", 0)
        _REQUESTS.labels(route, status, key).inc()
        _SECONDS.labels(route).observe(seconds)
        if texts:
            _TEXTS.labels(route, key).inc(texts)
        if not self._quiet:
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
            _log.info(
                "%s %s %d %.0fms texts=%d %s", method, route, status, 1e3 * seconds, texts, key
            )
