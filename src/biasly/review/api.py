"""The queue's API, for a site's own code."""

from collections.abc import Awaitable
from typing import Annotated, Any, Literal

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError

from biasly.detect.markup import Markup
from biasly.detect.verdict import Verdict
from biasly.review.service import get_review
from biasly.review.store import decisions, history, intake
from biasly.review.store.records import Action, Comment, Status
from biasly.server.errors import ApiError
from biasly.server.native import ErrorResponse
from biasly.server.routing import JsonResponse, api_router
from biasly.server.service import get_service

_ID_IN_PATH = {
    "parameters": [{"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}]
}


def _number_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


def _printable(value: str) -> str:
    if not (value.strip() and value.isprintable()):
        raise ValueError("give printable characters")
    return value


_NUMBERS_TOO = BeforeValidator(_number_as_text)
Id = Annotated[str, Field(max_length=255), _NUMBERS_TOO, AfterValidator(_printable)]
Name = Annotated[str, Field(max_length=100), _NUMBERS_TOO, AfterValidator(_printable)]
Detail = Annotated[str, Field(max_length=4000), _NUMBERS_TOO]
_ID = TypeAdapter[str](Id)


class CommentFields(BaseModel, extra="forbid", strict=True):
    text: str = Field(examples=["Women are too emotional to lead."])
    author: Detail | None = None
    url: Detail | None = Field(None, description="Where moderators can see it in its thread.")
    thread: Detail | None = Field(None, description="Its thread's title or id.")
    markup: Markup | None = Field(None, description="Skip tags, code and quoted replies.")


class ModerateRequest(CommentFields):
    id: Id = Field(description="Your own id for the comment.", examples=["comment-1"])


class ReportRequest(CommentFields):
    reporter: Detail | None = Field(None, description="One reporter counts once.")
    reason: Detail | None = None


class AppealRequest(BaseModel, extra="forbid", strict=True):
    reason: Detail | None = None


class DecisionRequest(BaseModel, extra="forbid", strict=True):
    decision: Literal["approve", "remove"]
    moderator: Name
    text_sha256: str | None = Field(None, description="Refuse if the text is no longer this one.")
    overrule: bool = Field(False, description="Replace another moderator's decision.")


class Moderation(BaseModel):
    action: Literal["publish", "hold"]
    status: Status | None = Field(description="Null if nothing is stored.")
    verdict: Verdict


class Event(BaseModel):
    action: Action
    time: str
    moderator: str | None


class Item(BaseModel):
    id: str
    status: Status = Field(description="Show the comment only if this is approved.")
    waiting: bool = Field(description="Whether it is in the queue, for a decision or an appeal.")
    moderator: str | None = Field(description="Who made the decision that stands.")
    platform: str | None
    text_sha256: str
    verdict: Verdict | None = Field(description="Null if no text is stored.")
    expires: str | None
    history: list[Event]


router = api_router("Review queue", ErrorResponse)


@router.post("/v1/moderate", response_model=Moderation)
async def moderate(body: ModerateRequest, request: Request) -> Response:
    """Say whether to publish a comment or an edit. It is held only once it is safely stored."""
    review, comment = get_review(request), _comment(body.id, body, request)
    submit = review.prepare(comment)
    verdict = await _score(comment, request)
    with get_service(request).admission.slot_released():
        status = await submit(verdict)
    review.scores.add(verdict)
    action = "publish" if status in (None, Status.APPROVED) else "hold"
    return JsonResponse({"action": action, "status": status, "verdict": verdict.to_dict()})


@router.post("/v1/items/{id:path}/decision", response_model=Item, openapi_extra=_ID_IN_PATH)
async def decide(body: DecisionRequest, request: Request) -> Response:
    """Approve or remove an item."""
    decision = decisions.STATUS_AFTER[body.decision], body.moderator, body.text_sha256
    write = get_review(request).write
    return await _item_after(
        write(decisions.decide, _id(request), *decision, body.overrule), request
    )


@router.post("/v1/items/{id:path}/report", response_model=Item, openapi_extra=_ID_IN_PATH)
async def report(body: ReportRequest, request: Request) -> Response:
    """Queue a comment that a reader has reported. It stays published until it is removed."""
    comment = _comment(_id(request), body, request)
    verdict = await _score(comment, request)
    write = get_review(request).write
    return await _item_after(
        write(intake.report, comment, verdict, body.reporter, body.reason), request
    )


@router.post("/v1/items/{id:path}/appeal", response_model=Item, openapi_extra=_ID_IN_PATH)
async def appeal(body: AppealRequest, request: Request) -> Response:
    """Queue a removed comment again, for another moderator. Each text has one appeal."""
    write = get_review(request).write
    return await _item_after(write(intake.appeal, _id(request), body.reason), request)


async def item(request: Request) -> Response:
    """Return the status and the history of a held or reported comment's latest text."""
    get_service(request).authenticate(request)
    return JsonResponse(await get_review(request).read(history.describe_item, _id(request)))


router.add_api_route(
    "/v1/items/{id:path}",
    item,
    response_model=Item,
    openapi_extra=_ID_IN_PATH,
    route_class_override=APIRoute,  # the router's own class reads a body
)


def _id(request: Request) -> str:
    try:
        return _ID.validate_python(request.path_params["id"])
    except ValidationError:
        raise ApiError("An id has 1 to 255 printable characters.") from None


def _comment(item_id: str, body: CommentFields, request: Request) -> Comment:
    markup = body.markup or get_service(request).detector.pipeline.policy.markup
    return Comment(item_id, body.text, body.author, body.url, body.thread, markup)


async def _score(comment: Comment, request: Request) -> Verdict:
    service = get_service(request)
    pipeline = service.detector.pipeline.adjusted(None, comment.markup)
    return (await service.score(request, [pipeline.steps(comment.text)]))[0]


async def _item_after(change: Awaitable[None], request: Request) -> Response:
    with get_service(request).admission.slot_released():
        await change
        return await item(request)
