"""Many Perspective calls in one request. Each has its own key, and its own status."""

import asyncio
from urllib.parse import unquote

from fastapi import APIRouter, Request, Response
from pydantic import ValidationError
from starlette.datastructures import QueryParams

from biasly.detect.batcher import Steps
from biasly.server.body import JsonShape, parse_object, read_body
from biasly.server.keys import presented_key
from biasly.server.perspective import comments
from biasly.server.perspective.errors import error_response
from biasly.server.perspective.messages import AnalyzeRequest, GoogleError, SuggestRequest
from biasly.server.perspective.multipart import Envelope, Part, batch_response
from biasly.server.perspective.routes import ANALYZE, SUGGEST_SCORE
from biasly.server.refusal import Cause, Refusal, invalid_fields
from biasly.server.routing import JsonResponse
from biasly.server.service import service_of

PATH = "/batch"
_MULTIPART = {"content": {"multipart/mixed": {"schema": {"type": "object"}}}}

router = APIRouter(tags=["Perspective"])


@router.post(
    PATH,
    response_class=Response,
    responses={200: _MULTIPART, "4XX": {"model": GoogleError}, 503: {"model": GoogleError}},
    openapi_extra={"requestBody": _MULTIPART},
)
async def batch(request: Request) -> Response:
    """Each `application/http` part is a whole call, as Google's clients send it."""
    service = service_of(request)
    limits = service.settings
    envelope = Envelope(request.headers.get("content-type", ""), limits.max_texts)
    with service.room.place() as place:
        body = await read_body(request, place, limits.max_body_bytes, envelope.inspect)
        parts = await asyncio.to_thread(envelope.open, body)
        responses = await service.run(request, [_answer(part, request) for part in parts])
        request.state.texts = sum(response.status_code == 200 for response in responses)
        return batch_response(zip(parts, responses, strict=True))


def _answer(part: Part, request: Request) -> Steps[Response]:
    service = service_of(request)
    path, _, query = part.target.partition("?")
    path = unquote(path)  # behind a proxy it has a prefix
    try:
        key = presented_key(part.headers, QueryParams(query))
        client = service.keys.identify(key or presented_key(request.headers, request.query_params))
        request.state.client = client
        if part.method != "POST" or not path.endswith((ANALYZE, SUGGEST_SCORE)):
            raise Refusal(f"A part must POST to {ANALYZE} or {SUGGEST_SCORE}.", Cause.NOT_FOUND)
        service.rates.admit(client)
        JsonShape(service.settings.max_texts).inspect(part.body)
        fields = parse_object(part.body)
        if path.endswith(SUGGEST_SCORE):
            suggestion = SuggestRequest.model_validate(fields)
            return JsonResponse(comments.suggest_score(suggestion, service))
        work = comments.analyze(AnalyzeRequest.model_validate(fields), service)
        return JsonResponse((yield from work))
    except ValidationError as error:
        return error_response(invalid_fields(error.errors()))
    except Refusal as refusal:
        return error_response(refusal)
