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
from biasly.server.feedback import MAX_FEEDBACK_LENGTH
from biasly.server.refusal import Cause, Refusal
from biasly.server.routing import JsonResponse, guarded_router, score
from biasly.server.service import service_of

_EXAMPLE: dict[str, Any] = {"text": "The meeting ran late again. Women are too emotional to lead."}


class CheckRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid", strict=True, json_schema_extra={"examples": [_EXAMPLE]}
    )

    text: str | None = Field(None, description="One text. Give this or `texts`.")
    texts: list[str] | None = Field(None, description="Several texts, answered in order.")
    thresholds: dict[Label, Annotated[float, Field(ge=0, le=1)]] | None = Field(
        None, description="In place of the server's, for the labels named."
    )
    markup: Markup | None = Field(None, description="Skip tags, code and quoted replies.")


class RedactRequest(CheckRequest):
    replacement: str = Field(REPLACEMENT, max_length=200)


class FeedbackRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        strict=True,
        json_schema_extra={"examples": [{"text": "Women lead half our teams.", "labels": []}]},
    )

    text: str = Field(min_length=1, max_length=MAX_FEEDBACK_LENGTH)
    labels: list[Label] = Field(description="Those that it should have had. None, if harmless.")


class Receipt(BaseModel):
    stored: bool


class Verdicts(BaseModel):
    results: list[Verdict]


class Redaction(BaseModel):
    text: str
    verdict: Verdict = Field(description="Of the original text, into which its spans point.")


class Redactions(BaseModel):
    results: list[Redaction]


class Fault(BaseModel):
    code: Cause
    message: str


class Error(BaseModel):
    error: Fault


router = guarded_router("Biasly", Error)


def error_response(refusal: Refusal) -> Response:
    body = {"error": {"code": refusal.cause, "message": str(refusal)}}
    return JsonResponse(body, refusal.status, refusal.headers)


@router.post("/v1/check", response_model=Verdict | Verdicts)
async def check(asked: CheckRequest, request: Request) -> Response:
    """The verdict on a text, or on each of several. Offsets count code points."""

    def checked(pipeline: Pipeline, text: str) -> Steps[Any]:
        return (yield from pipeline.steps(text)).to_dict()

    return await _answer(asked, request, checked)


@router.post("/v1/redact", response_model=Redaction | Redactions, name="redact")
async def redact_texts(asked: RedactRequest, request: Request) -> Response:
    """A text with its flagged passages replaced, and its verdict."""

    def redacted(pipeline: Pipeline, text: str) -> Steps[Any]:
        verdict = yield from pipeline.steps(text)
        kept = redact(text, verdict.spans, asked.replacement, pipeline.policy.markup)
        return {"text": kept, "verdict": verdict.to_dict()}

    return await _answer(asked, request, redacted)


@router.post("/v1/feedback", response_model=Receipt)
async def feedback(asked: FeedbackRequest, request: Request) -> Response:
    """Report a wrong verdict. It is stored only if the server runs with `--feedback-db`."""
    _check_labels("labels", asked.labels, request)
    stored = await service_of(request).store_feedback(asked.text, sorted(set(asked.labels)))
    return JsonResponse({"stored": stored})


def _check_labels(field: str, labels: Iterable[str], request: Request) -> None:
    known = service_of(request).labels
    if any(label not in known for label in labels):  # never echoed, since it could be any text
        raise Refusal(f"{field}: The model has no such label. Its labels are: {', '.join(known)}.")


async def _answer(
    asked: CheckRequest, request: Request, work: Callable[[Pipeline, str], Steps[Any]]
) -> Response:
    _check_labels("thresholds", asked.thresholds or (), request)
    thresholds = {str(label): value for label, value in (asked.thresholds or {}).items()}
    pipeline = service_of(request).detector.pipeline.adjusted(thresholds, asked.markup)
    if asked.text is not None and asked.texts is None:
        (result,) = await score(request, [work(pipeline, asked.text)])
        return JsonResponse(result)
    if asked.texts is not None and asked.text is None:
        results = await score(request, [work(pipeline, text) for text in asked.texts])
        return JsonResponse({"results": results})
    raise Refusal('Give either "text" or "texts", as in {"text": "Hello"}.')
