"""OpenAI's moderation API."""

import secrets
from typing import Any

from fastapi import Request, Response
from pydantic import BaseModel, ConfigDict, Field

from biasly.detect.verdict import Verdict
from biasly.server.refusal import Refusal
from biasly.server.routing import JsonResponse, guarded_router, score
from biasly.server.service import service_of

PATH = "/v1/moderations"

_SCORED_AS = {"harassment": "toxicity", "hate": "hate"}
# Clients take max() over the scores, so all thirteen are always sent.
_CATEGORIES = """harassment harassment/threatening hate hate/threatening illicit illicit/violent
    self-harm self-harm/instructions self-harm/intent sexual sexual/minors violence
    violence/graphic""".split()
_ERROR_TYPES = {429: "rate_limit_error", 500: "server_error", 503: "server_error"}


class Part(BaseModel):
    type: str = Field(examples=["text"])
    text: str | None = None


class ModerationRequest(BaseModel):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"input": "Women are too emotional to lead."}]}
    )

    input: str | list[str | Part]
    model: str | None = Field(None, description="Any name is accepted.")


class Moderation(BaseModel):
    flagged: bool
    categories: dict[str, bool]
    category_scores: dict[str, float]
    category_applied_input_types: dict[str, list[str]]
    biasly: dict[str, Any] = Field(description="The verdict, and the categories left `unscored`.")


class Moderations(BaseModel):
    id: str
    model: str
    results: list[Moderation]


class OpenAIFault(BaseModel):
    message: str
    type: str
    param: None
    code: str


class OpenAIError(BaseModel):
    error: OpenAIFault


router = guarded_router("OpenAI", OpenAIError)


def error_response(refusal: Refusal) -> Response:
    kind = _ERROR_TYPES.get(refusal.status, "invalid_request_error")
    fault = {"message": str(refusal), "type": kind, "param": None, "code": refusal.cause}
    return JsonResponse({"error": fault}, refusal.status, refusal.headers)


@router.post(PATH, response_model=Moderations)
async def moderations(asked: ModerationRequest, request: Request) -> Response:
    """Only `hate` and `harassment` are scored.

    `flagged: false` says nothing about threats, self-harm or sexual content, minors included.
    """
    if not any(spec.openai for spec in service_of(request).labels.values()):
        raise Refusal("This server's model scores none of OpenAI's categories. Use /v1/check.")
    pipeline = service_of(request).detector.pipeline
    verdicts = await score(request, [pipeline.steps(text) for text in _texts(asked.input)])
    return JsonResponse(
        {
            "id": f"modr-{secrets.token_hex(12)}",
            "model": f"biasly-{pipeline.folder.id}",
            "results": list(map(_moderation, verdicts)),
        }
    )


def _texts(given: str | list[str | Part]) -> list[str]:
    if isinstance(given, str):
        return [given]
    if not given:  # clients take an empty list of results for a clean one
        raise Refusal("input is an empty list. Send at least one text.")
    parts = [item for item in given if isinstance(item, Part)]
    if not parts:
        return list(map(str, given))
    if len(parts) < len(given):
        raise Refusal("input mixes strings and parts. Send a list of one or the other.")
    if any(part.type != "text" or part.text is None for part in parts):
        raise Refusal(
            'Biasly reads no images. Send only parts like {"type": "text", "text": "Hi"}.'
        )
    return ["\n".join(part.text or "" for part in parts)]


def _moderation(verdict: Verdict) -> dict[str, Any]:
    scores = {name: verdict.scores[label] for name, label in _SCORED_AS.items()}
    unscored = [name for name in _CATEGORIES if scores.get(name) is None]
    categories = {name: _SCORED_AS.get(name) in verdict.labels for name in _CATEGORIES}
    return {
        "flagged": any(categories.values()),
        "categories": categories,
        # The protocol has no "unknown". This is how it marks a category that did not apply.
        "category_scores": {name: scores.get(name) or 0.0 for name in _CATEGORIES},
        "category_applied_input_types": {
            name: [] if name in unscored else ["text"] for name in _CATEGORIES
        },
        "biasly": {**verdict.to_dict(), "unscored": unscored},
    }
