"""OpenAI's moderation API."""

import secrets
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from fastapi import Request, Response
from pydantic import BaseModel, Field

from biasly.detect.labels import Label, LabelTable
from biasly.detect.verdict import Verdict
from biasly.server.errors import ApiError
from biasly.server.routing import JsonResponse, api_router
from biasly.server.service import get_service

# Clients take max() over the scores, so all thirteen categories are always sent.
_CATEGORIES = """harassment harassment/threatening hate hate/threatening illicit illicit/violent
    self-harm self-harm/instructions self-harm/intent sexual sexual/minors violence
    violence/graphic""".split()
_ERROR_TYPES = {429: "rate_limit_error", 500: "server_error", 503: "server_error"}


class InputPart(BaseModel):
    type: str = Field(examples=["text"])
    text: str | None = None


class ModerationRequest(BaseModel):
    input: str | list[str | InputPart] = Field(examples=["Women are too emotional to lead."])
    model: str | None = Field(None, description="Any name is accepted.", examples=["biasly"])


class Moderation(BaseModel):
    flagged: bool
    categories: dict[str, bool]
    category_scores: dict[str, float]
    category_applied_input_types: dict[str, list[str]]
    biasly: dict[str, Any] = Field(description="The verdict, and the `unscored` categories.")


class ModerationResponse(BaseModel):
    id: str
    model: str
    results: list[Moderation]


class OpenAIErrorDetail(BaseModel):
    message: str
    type: str
    param: None
    code: str


class OpenAIErrorResponse(BaseModel):
    error: OpenAIErrorDetail


class CategoryRule(NamedTuple):
    labels: tuple[Label, ...]
    combine: Callable[[Iterable[Any]], Any] = max  # max needs any of the labels, and min needs all


def category_rules(labels: LabelTable) -> dict[str, CategoryRule]:
    """How each category that the model can score follows from its labels."""
    named = {name: label for label, spec in labels.items() for name in spec.openai}
    if "toxicity" in labels:  # the nearest to harassment, in a model that does not score insults
        named.setdefault("harassment", "toxicity")
    rules = {name: CategoryRule((label,)) for name, label in named.items()}
    # OpenAI defines each threatening category as a kind of its parent.
    if threat := named.get("harassment/threatening"):
        if "harassment" in named:
            rules["harassment"] = CategoryRule((named["harassment"], threat))
        if "hate" in named:
            rules.setdefault("hate/threatening", CategoryRule((named["hate"], threat), min))
    return rules


def unscored_categories(rules: Mapping[str, CategoryRule]) -> list[str]:
    return [name for name in _CATEGORIES if name not in rules]


router = api_router("OpenAI", OpenAIErrorResponse)


def error_response(error: ApiError) -> Response:
    error_type = _ERROR_TYPES.get(error.status, "invalid_request_error")
    detail = {"message": str(error), "type": error_type, "param": None, "code": error.code}
    return JsonResponse({"error": detail}, error.status, error.headers)


@router.post("/v1/moderations", response_model=ModerationResponse)
async def moderations(body: ModerationRequest, request: Request) -> Response:
    """Only the categories in the table of labels are scored.

    `flagged: false` says nothing about the others, such as self-harm or `sexual/minors`.
    """
    service = get_service(request)
    rules = category_rules(service.labels)
    if not rules:  # every text would look clean
        raise ApiError("This server's model scores none of OpenAI's categories. Use /v1/check.")
    work = [service.detector.pipeline.steps(text) for text in _texts(body.input)]
    results = [_moderation(verdict, rules) for verdict in await service.score(request, work)]
    model = f"biasly-{service.detector.model}"
    return JsonResponse({"id": f"modr-{secrets.token_hex(12)}", "model": model, "results": results})


def _texts(items: str | list[str | InputPart]) -> list[str]:
    if isinstance(items, str):
        return [items]
    if not items:  # clients would read an empty list of results as a clean one
        raise ApiError("input is an empty list. Send at least one text.")
    parts = [item for item in items if isinstance(item, InputPart)]
    if not parts:
        return list(map(str, items))
    if len(parts) < len(items):
        raise ApiError("input mixes strings and parts. Send a list of one or the other.")
    if any(part.type != "text" or part.text is None for part in parts):
        raise ApiError('Biasly reads no images. Send parts like {"type": "text", "text": "Hi"}.')
    return ["\n".join(part.text or "" for part in parts)]


def _moderation(verdict: Verdict, rules: Mapping[str, CategoryRule]) -> dict[str, Any]:
    # The protocol has no "unknown". It gives a category that does not apply 0 and no input types.
    scores, categories = dict.fromkeys(_CATEGORIES, 0.0), dict.fromkeys(_CATEGORIES, False)
    for name, (labels, combine) in rules.items():
        scores[name] = combine(verdict.scores[label] for label in labels)
        categories[name] = combine(label in verdict.labels for label in labels)
    return {
        "flagged": any(categories.values()),
        "categories": categories,
        "category_scores": scores,
        "category_applied_input_types": {name: ["text"] * (name in rules) for name in scores},
        "biasly": {**verdict.to_dict(), "unscored": unscored_categories(rules)},
    }
