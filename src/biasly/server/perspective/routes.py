"""Perspective's single calls, and the document through which Google's clients find them."""

from typing import Any

from fastapi import APIRouter, Request, Response

from biasly.server.perspective import comments
from biasly.server.perspective.schemas import (
    AnalyzeRequest,
    AnalyzeResponse,
    GoogleErrorResponse,
    SuggestRequest,
    SuggestResponse,
)
from biasly.server.routing import JsonResponse, JsonRoute, api_router
from biasly.server.service import get_service

ANALYZE, SUGGEST_SCORE = "/v1alpha1/comments:analyze", "/v1alpha1/comments:suggestscore"


class _PerspectiveRoute(JsonRoute):
    unquoted_keys = True


router = api_router("Perspective", GoogleErrorResponse, _PerspectiveRoute)
discovery_router = APIRouter(tags=["Perspective"])


@router.post(ANALYZE, response_model=AnalyzeResponse)
async def analyze(body: AnalyzeRequest, request: Request) -> Response:
    """Score a comment for any of the attributes in the table of labels."""
    service = get_service(request)
    (result,) = await service.score(request, [comments.analyze(body, service)])
    return JsonResponse(result)


@router.post(SUGGEST_SCORE, response_model=SuggestResponse)
async def suggest_score(body: SuggestRequest, request: Request) -> Response:
    """Accept a suggested score. It is stored only if the server runs with `--feedback-db`."""
    return JsonResponse(await comments.suggest_score(body, get_service(request)))


@discovery_router.get("/$discovery/rest")
async def discovery(request: Request) -> dict[str, Any]:
    """Return the document that points `googleapiclient.discovery.build` at this server."""
    root = (get_service(request).settings.public_url or str(request.base_url)).rstrip("/") + "/"
    methods = {
        path.partition(":")[2]: {
            "id": f"commentanalyzer.comments.{path.partition(':')[2]}",
            "path": path.removeprefix("/"),
            "httpMethod": "POST",
            "parameters": {},
            "parameterOrder": [],
            "request": {"$ref": "Body"},
            "response": {"$ref": "Body"},
        }
        for path in (ANALYZE, SUGGEST_SCORE)
    }
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": "commentanalyzer:v1alpha1",
        "name": "commentanalyzer",
        "version": "v1alpha1",
        "protocol": "rest",
        "rootUrl": root,
        "baseUrl": root,
        "servicePath": "",
        "batchPath": "batch",
        "parameters": {
            name: {"type": "string", "location": "query"}
            for name in ("key", "alt", "fields", "prettyPrint", "quotaUser")
        },
        "schemas": {"Body": {"id": "Body", "type": "object"}},
        "resources": {"comments": {"methods": methods}},
    }
