"""Biasly's own API."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any

from fastapi import Request, Response
from pydantic import BaseModel, ConfigDict, Field

from biasly.detect.batcher import Steps
from biasly.detect.labels import Label
from biasly.detect.markup import Markup
from biasly.detect.pipeline import Pipeline
from biasly.detect.redact import REPLACEMENT, redact
from biasly.detect.verdict import Verdict
from biasly.server.errors import ApiError, ErrorCode
from biasly.server.feedback import MAX_FEEDBACK_LENGTH
from biasly.server.routing import JsonResponse, api_router
from biasly.server.service import get_service

_EXAMPLE: dict[str, Any] = {"text": "The meeting ran late again. Women are too emotional to lead."}


class CheckRequest(BaseModel, extra="forbid", strict=True):
    model_config = ConfigDict(json_schema_extra={"examples": [_EXAMPLE]})

    text: str | None = Field(None, description="One text. Give this or `texts`.")
    texts: list[str] | None = Field(None, description="Several texts, answered in order.")
    thresholds: dict[Label, Annotated[float, Field(ge=0, le=1)]] | None = Field(
        None, description="These replace the server's thresholds for the labels that they name."
    )
    markup: Markup | None = Field(None, description="Skip tags, code and quoted replies.")


class RedactRequest(CheckRequest):
    replacement: str = Field(REPLACEMENT, max_length=200)


class FeedbackRequest(BaseModel, extra="forbid", strict=True):
    text: str = Field(min_length=1, max_length=MAX_FEEDBACK_LENGTH, examples=["Women lead here."])
    labels: list[Label] = Field(description="The right labels, or none if harmless.", examples=[[]])


class FeedbackResponse(BaseModel):
    stored: bool


class Verdicts(BaseModel):
    results: list[Verdict]


class Redaction(BaseModel):
    text: str
    verdict: Verdict = Field(description="Its spans point into the original text.")


class Redactions(BaseModel):
    results: list[Redaction]


class ErrorDetail(BaseModel):
    code: ErrorCode
    message: str


class ErrorResponse(BaseModel):
    error: ErrorDetail


router = api_router("Biasly", ErrorResponse)


def error_response(error: ApiError) -> Response:
    detail = {"code": error.code, "message": str(error)}
    return JsonResponse({"error": detail}, error.status, error.headers)


@router.post("/v1/check", response_model=Verdict | Verdicts)
async def check(body: CheckRequest, request: Request) -> Response:
    """Return the verdict on a text, or on each of several. Offsets count code points."""

    def steps(pipeline: Pipeline, text: str) -> Steps[Any]:
        return (yield from pipeline.steps(text)).to_dict()

    return await _respond(body, request, steps)


@router.post("/v1/redact", response_model=Redaction | Redactions, name="redact")
async def redact_texts(body: RedactRequest, request: Request) -> Response:
    """Return a text with its flagged passages replaced, and its verdict."""

    def steps(pipeline: Pipeline, text: str) -> Steps[Any]:
        verdict = yield from pipeline.steps(text)
        redacted = redact(text, verdict.spans, body.replacement, pipeline.policy.markup)
        return {"text": redacted, "verdict": verdict.to_dict()}

    return await _respond(body, request, steps)


@router.post("/v1/feedback", response_model=FeedbackResponse)
async def feedback(body: FeedbackRequest, request: Request) -> Response:
    """Report a wrong verdict. It is stored only if the server runs with `--feedback-db`."""
    _validate_labels("labels", body.labels, request)
    stored = await get_service(request).store_feedback(body.text, sorted(set(body.labels)))
    return JsonResponse({"stored": stored})


def _validate_labels(field: str, labels: Iterable[str], request: Request) -> None:
    known = get_service(request).labels
    if any(label not in known for label in labels):  # it is not echoed, since it could be any text
        raise ApiError(f"{field}: The model has no such label. Its labels are: {', '.join(known)}.")


async def _respond(
    body: CheckRequest, request: Request, steps: Callable[[Pipeline, str], Steps[Any]]
) -> Response:
    if (body.text is None) == (body.texts is None):
        raise ApiError('Give either "text" or "texts", as in {"text": "Hello"}.')
    _validate_labels("thresholds", body.thresholds or (), request)
    service = get_service(request)
    pipeline = service.detector.pipeline.adjusted(body.thresholds, body.markup)
    texts = (body.texts or []) if body.text is None else [body.text]
    results = await service.score(request, [steps(pipeline, text) for text in texts])
    return JsonResponse({"results": results} if body.text is None else results[0])
