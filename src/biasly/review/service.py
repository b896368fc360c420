"""The review database as routes use it: off the event loop, and never waited on for long."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

import anyio
import anyio.to_thread
from fastapi import Request

from biasly.database.engine import StoreError
from biasly.detect.detector import Detector
from biasly.detect.verdict import Verdict
from biasly.review.store import intake
from biasly.review.store.database import ConflictError, ReviewStore, UnknownItemError
from biasly.review.store.records import Comment, Status
from biasly.review.store.score_counts import ScoreCounter
from biasly.server.errors import ApiError, ErrorCode

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_TIMEOUT_SECONDS, _REPORT_TIMEOUT_SECONDS = 5, 60
_MAX_LOOKUP = 500  # ids


class Lane:
    """A few threads. Each kind of work has its own, so that blocked writes hold up no reads."""

    def __init__(self, store: ReviewStore, threads: int, timeout: float) -> None:
        self._store, self._threads, self._timeout = store, anyio.CapacityLimiter(threads), timeout

    async def __call__(
        self,
        function: Callable[Concatenate[ReviewStore, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        work = partial(function, self._store, *args, **kwargs)
        try:
            with anyio.fail_after(self._timeout):
                return await anyio.to_thread.run_sync(
                    work, abandon_on_cancel=True, limiter=self._threads
                )
        except UnknownItemError as error:
            raise ApiError(str(error), ErrorCode.NOT_FOUND) from None
        except ConflictError as error:
            raise ApiError(str(error), ErrorCode.CONFLICT) from None
        except (StoreError, TimeoutError) as error:
            cause = " ".join(str(error).split()) or "The review database is busy or locked."
            logging.getLogger("biasly").error(cause)
            message = "The review database is locked or down. Send this again: a repeat is safe."
            raise ApiError(message, ErrorCode.DATABASE_UNAVAILABLE, {"Retry-After": "5"}) from None


@dataclass(slots=True)
class _Lookup:
    """The comments that are being scored together share one query, made by the first to finish."""

    ids: set[str] = field(default_factory=set)
    stored: asyncio.Task[set[str]] | None = None


class ReviewService:
    def __init__(self, store: ReviewStore, detector: Detector) -> None:
        self.store, self.scores = store, ScoreCounter(store, detector)
        self.read = Lane(store, 4, _TIMEOUT_SECONDS)
        self.write = Lane(store, 2, _TIMEOUT_SECONDS)
        self.analyse = Lane(store, 1, _REPORT_TIMEOUT_SECONDS)
        self._lookup = _Lookup()

    def prepare(self, comment: Comment) -> Callable[[Verdict], Awaitable[Status | None]]:
        """Call this before scoring a comment, and what it returns with the verdict.

        Most comments are neither flagged nor stored, and need only their share of one query.
        """
        if self._lookup.stored or len(self._lookup.ids) >= _MAX_LOOKUP:
            self._lookup = _Lookup()
        lookup = self._lookup
        lookup.ids.add(comment.id)

        async def submit(verdict: Verdict) -> Status | None:
            if not (verdict.flagged or lookup.stored):
                lookup.stored = asyncio.create_task(self.read(intake.stored_ids, lookup.ids))
            if verdict.flagged or (lookup.stored and comment.id in await lookup.stored):
                return await self.write(intake.submit, comment, verdict)
            return None

        return submit


def get_review(request: Request) -> ReviewService:
    review: ReviewService = request.app.state.review
    return review
