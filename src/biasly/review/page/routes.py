"""The review page and the calls that it makes. Each call needs a moderator's token."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi import Path as PathParameter
from fastapi.responses import FileResponse, HTMLResponse, RedirectResponse

from biasly.pages.serving import PAGE_HEADERS, find_asset
from biasly.review.service import ReviewService, get_review
from biasly.review.store import history, moderators, outbox, queue, summary
from biasly.server.errors import ApiError, ErrorCode
from biasly.server.routing import JsonResponse

_FOLDER = Path(__file__).parent
_NOT_SIGNED_IN = "Open this page with your full sign-in link. If that fails, ask for a new link."
_LARGEST_NUMBER = 2**31 - 1

router = APIRouter(prefix="/review", include_in_schema=False)


async def _review(request: Request) -> ReviewService:
    return get_review(request)


Review = Annotated[ReviewService, Depends(_review)]


async def _moderator(review: Review, authorization: Annotated[str, Header()] = "") -> str:
    if name := await review.read(moderators.authenticate, authorization.removeprefix("Bearer ")):
        return name
    raise ApiError(_NOT_SIGNED_IN, ErrorCode.INVALID_API_KEY)


Moderator = Annotated[str, Depends(_moderator)]


@router.get("")
async def page() -> Response:
    return HTMLResponse((_FOLDER / "page.html").read_bytes(), headers=PAGE_HEADERS)


@router.get("/")
async def page_with_slash() -> Response:
    return RedirectResponse("../review")  # the page's addresses are relative to that one


@router.get("/{name}")
async def asset(name: str) -> Response:
    if not (found := find_asset(_FOLDER, name)):
        raise ApiError("There is no such file.", ErrorCode.NOT_FOUND)
    return FileResponse(found.path, headers=PAGE_HEADERS, media_type=found.media_type)


@router.get("/api/me")
async def me(moderator: Moderator) -> Response:
    limits = {"max_counted": queue.MAX_COUNTED, "page_size": history.PAGE_SIZE}
    return _private({"name": moderator, **limits})


@router.post("/api/next")
async def next_item(review: Review, moderator: Moderator, with_skipped: bool = False) -> Response:
    return _private(asdict(await review.write(queue.next_turn, moderator, with_skipped)))


@router.post("/api/items/{number}/{move}")
async def act(
    review: Review,
    moderator: Moderator,
    number: Annotated[int, PathParameter(ge=1, le=_LARGEST_NUMBER)],
    move: queue.Move,
) -> Response:
    return _private(asdict(await review.write(queue.move, moderator, number, move)))


@router.post("/api/release")
async def release(review: Review, moderator: Moderator) -> Response:
    await review.write(queue.release, moderator)
    return _private({})


@router.get("/api/history")
async def decisions(
    review: Review,
    moderator: Moderator,
    before: Annotated[int | None, Query(ge=1, le=_LARGEST_NUMBER)] = None,
    id: str | None = None,
) -> Response:
    return _private({"events": await review.read(history.recent_decisions, moderator, before, id)})


@router.get("/api/summary")
async def totals(
    review: Review,
    _: Moderator,
    days: Annotated[int, Query(ge=1, le=366)] = 30,
    utc_offset_minutes: Annotated[int, Query(ge=-1440, le=1440)] = 0,
) -> Response:
    counts = await review.analyse(summary.summarise, days, 60 * utc_offset_minutes)
    unsent = [backlog._asdict() for backlog in await review.read(outbox.backlogs)]
    return _private(counts | {"unsent": unsent})


@router.get("/api/threshold")
async def threshold(
    review: Review, _: Moderator, per_day: Annotated[float, Query(ge=0, le=1e9)]
) -> Response:
    suggestion = await review.analyse(lambda _: review.scores.suggest(per_day))
    return _private({"suggestion": suggestion and asdict(suggestion)})


def _private(content: Any) -> Response:
    return JsonResponse(content, headers={"Cache-Control": "no-store"})
