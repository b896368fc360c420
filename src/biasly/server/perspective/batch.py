"""Many Perspective calls in one request. Each has its own key and its own status."""

import asyncio
import json
from collections.abc import Generator

from fastapi import APIRouter, Request, Response
from pydantic import ValidationError

from biasly.detect.batcher import Steps
from biasly.server.body import BodyReader, JsonShape, parse_object
from biasly.server.keys import presented_key
from biasly.server.perspective import comments
from biasly.server.perspective.errors import error_response
from biasly.server.perspective.messages import (
    ANALYZE_EXAMPLE,
    AnalyzeRequest,
    GoogleError,
    SuggestRequest,
)
from biasly.server.perspective.multipart import Envelope, Part, batch_response
from biasly.server.perspective.routes import ANALYZE, SUGGEST_SCORE
from biasly.server.refusal import Cause, Refusal, invalid_fields
from biasly.server.routing import KEY_SCHEME, JsonResponse
from biasly.server.service import service_of

_EXAMPLE = f"""--example
Content-Type: application/http
Content-ID: <first>

POST {ANALYZE} HTTP/1.1

{json.dumps(ANALYZE_EXAMPLE)}
--example--"""
_REQUEST = {
    "multipart/mixed; boundary=example": {"schema": {"type": "string"}, "example": _EXAMPLE}
}

router = APIRouter(tags=["Perspective"], dependencies=[KEY_SCHEME])


@router.post(
    "/batch",
    response_class=Response,
    responses={
        200: {"content": {"multipart/mixed": {}}},
        "4XX": {"model": GoogleError},
        503: {"model": GoogleError},
    },
    openapi_extra={"requestBody": {"content": _REQUEST}},
)
async def batch(request: Request) -> Response:
    """Each `application/http` part is a whole call, as Google's clients send it."""
    service = service_of(request)
    envelope = Envelope(request.headers.get("content-type", ""), service.settings.max_texts)
    reader = BodyReader(request, service.settings.max_body_bytes, envelope.inspect)
    await _authenticate(request, reader, envelope)
    with service.room.place() as place:
        body = await reader.read(place)
        request.state.body_bytes = len(body)
        parts = await asyncio.to_thread(envelope.open, body)
        calls = await asyncio.to_thread(lambda: [_parse(part, request) for part in parts])
        results = iter(await service.run(request, [c for c in calls if isinstance(c, Generator)]))
        responses = []
        for call in calls:
            if isinstance(call, SuggestRequest):
                responses.append(await _suggest(call, request))
            else:
                responses.append(
                    call if isinstance(call, Response) else JsonResponse(next(results))
                )
        request.state.texts = sum(response.status_code == 200 for response in responses)
        return batch_response(zip(parts, responses, strict=True))


async def _authenticate(request: Request, reader: BodyReader, envelope: Envelope) -> None:
    """Google's clients put the key only in the parts, so it may take reading the first of them."""
    service = service_of(request)
    keys = [presented_key(request.headers, request.query_params)]
    if not service.keys.accepts(keys[0]):
        # A part's Content-ID comes before its key, and can be a whole percent-encoded comment.
        start = await reader.read(stop_at=2**16 + 3 * service.settings.max_comment_bytes)
        keys += envelope.first_keys(start)
    best = max(keys, key=lambda key: (service.keys.accepts(key), bool(key)))
    request.state.client = service.keys.identify(best)


def _parse(part: Part, request: Request) -> Steps[comments.Answer] | SuggestRequest | Response:
    """The work for an analyze call, a suggestion to store, or an error."""
    service = service_of(request)
    try:
        key = part.key or presented_key(request.headers, request.query_params)
        client = service.keys.identify(key)
        # Behind a proxy the path has a prefix.
        if part.method != "POST" or not part.path.endswith((ANALYZE, SUGGEST_SCORE)):
            raise Refusal(f"A part must POST to {ANALYZE} or {SUGGEST_SCORE}.", Cause.NOT_FOUND)
        service.rates.admit(client)
        JsonShape(service.settings.max_texts).inspect(part.body)
        fields = parse_object(part.body, unquoted_keys=True)
        if part.path.endswith(SUGGEST_SCORE):
            return SuggestRequest.model_validate(fields)
        return comments.analyze(AnalyzeRequest.model_validate(fields), service)
    except ValidationError as error:
        return error_response(invalid_fields(error.errors()))
    except Refusal as refusal:
        return error_response(refusal)


async def _suggest(suggestion: SuggestRequest, request: Request) -> Response:
    try:
        return JsonResponse(await comments.suggest_score(suggestion, service_of(request)))
    except Refusal as refusal:
        return error_response(refusal)
