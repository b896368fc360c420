"""Many Perspective calls in one request. Each has its own key and its own status."""

import asyncio
import json
from collections.abc import Generator

from fastapi import Request, Response
from fastapi.routing import APIRoute

from biasly.detect.batcher import Steps
from biasly.server.auth import find_key
from biasly.server.body import BodyReader, JsonLimits, parse_body
from biasly.server.errors import ApiError, ErrorCode
from biasly.server.perspective import comments
from biasly.server.perspective.errors import error_response
from biasly.server.perspective.multipart import BatchParser, Part, batch_response
from biasly.server.perspective.routes import ANALYZE, SUGGEST_SCORE
from biasly.server.perspective.schemas import (
    ANALYZE_EXAMPLE,
    AnalyzeRequest,
    GoogleErrorResponse,
    SuggestRequest,
)
from biasly.server.routing import JsonResponse, api_router
from biasly.server.service import Service, get_service

_EXAMPLE = f"""--example
Content-Type: application/http
Content-ID: <first>

POST {ANALYZE} HTTP/1.1

{json.dumps(ANALYZE_EXAMPLE)}
--example--"""
_BODY = {"multipart/mixed; boundary=example": {"schema": {"type": "string"}, "example": _EXAMPLE}}

router = api_router("Perspective", GoogleErrorResponse, APIRoute)


@router.post(
    "/batch",
    response_class=Response,
    responses={200: {"content": {"multipart/mixed": {}}}},
    openapi_extra={"requestBody": {"content": _BODY}},
)
async def batch(request: Request) -> Response:
    """Each `application/http` part is a whole call, as Google's clients send it."""
    service, key = get_service(request), find_key(request.headers, request.query_params)
    settings = service.settings
    parser = BatchParser(request.headers.get("content-type", ""), settings.max_texts)
    reader = BodyReader(request, settings.max_body_bytes, parser.feed)
    keys = [key]
    if not settings.keys.accepts(key):
        # Google's clients put the key only in the parts. It comes after a part's Content-ID,
        # which can be a whole percent-encoded comment.
        keys += parser.first_keys(await reader.read(stop_at=2**16 + 3 * settings.max_comment_bytes))
    best_key = max(keys, key=lambda key: (settings.keys.accepts(key), bool(key)))
    request.state.client = settings.keys.authenticate(best_key)
    with service.admission.admit() as reserve:
        parts = await asyncio.to_thread(parser.parse, await reader.read(reserve))
        calls = await asyncio.to_thread(lambda: [_parse(part, key, service) for part in parts])
        work = [call for call in calls if isinstance(call, Generator)]
        results = iter(await service.score(request, work, charged=len(work)))
        responses = []
        for call in calls:
            if isinstance(call, SuggestRequest):
                call = await _suggest_score(call, service)
            responses.append(call if isinstance(call, Response) else JsonResponse(next(results)))
        return batch_response(zip(parts, responses, strict=True))


def _parse(
    part: Part, outer_key: str | None, service: Service
) -> Steps[comments.Json] | SuggestRequest | Response:
    """Returns the steps of an analyze call, a suggestion to store, or an error response."""
    try:
        client = service.settings.keys.authenticate(part.key or outer_key)
        # Behind a proxy, the path has a prefix.
        if part.method != "POST" or not part.path.endswith((ANALYZE, SUGGEST_SCORE)):
            message = f"A part must POST to {ANALYZE} or {SUGGEST_SCORE}."
            raise ApiError(message, ErrorCode.NOT_FOUND)
        service.rate_limiter.consume(client)
        JsonLimits(service.settings.max_texts).feed(part.body)
        if part.path.endswith(SUGGEST_SCORE):
            return parse_body(part.body, SuggestRequest, unquoted_keys=True)
        return comments.analyze(parse_body(part.body, AnalyzeRequest, unquoted_keys=True), service)
    except ApiError as error:
        return error_response(error)


async def _suggest_score(body: SuggestRequest, service: Service) -> Response:
    try:
        return JsonResponse(await comments.suggest_score(body, service))
    except ApiError as error:
        return error_response(error)
