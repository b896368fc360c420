"""Perspective's single calls, and the document through which Google's clients find them."""

from typing import Any

from fastapi import APIRouter, Request, Response

from biasly.server.perspective import comments
from biasly.server.perspective.messages import (
    AnalyzeRequest,
    AnalyzeResponse,
    GoogleError,
    SuggestRequest,
    SuggestResponse,
)
from biasly.server.routing import GuardedRoute, JsonResponse, guarded_router, score
from biasly.server.service import service_of

ANALYZE, SUGGEST_SCORE = "/v1alpha1/comments:analyze", "/v1alpha1/comments:suggestscore"


class _PerspectiveRoute(GuardedRoute):
    unquoted_keys = True


router = guarded_router("Perspective", GoogleError, _PerspectiveRoute)
discovery_router = APIRouter(tags=["Perspective"])


@router.post(ANALYZE, response_model=AnalyzeResponse)
async def analyze(asked: AnalyzeRequest, request: Request) -> Response:
    """Scores `TOXICITY` and `IDENTITY_ATTACK`, and on request `HATE`, `RACISM` and `SEXISM`."""
    (answer,) = await score(request, [comments.analyze(asked, service_of(request))])
    return JsonResponse(answer)


@router.post(SUGGEST_SCORE, response_model=SuggestResponse)
async def suggest_score(asked: SuggestRequest, request: Request) -> Response:
    """Takes a suggested score, and discards it unless the server runs with `--feedback-db`."""
    return JsonResponse(await comments.suggest_score(asked, service_of(request)))


@discovery_router.get("/$discovery/rest")
async def discovery(request: Request) -> dict[str, Any]:
    """For `googleapiclient.discovery.build`. It sends the client's calls to this server."""
    root = (service_of(request).settings.public_url or str(request.base_url)).rstrip("/") + "/"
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
