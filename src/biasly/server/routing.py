"""The route class that checks the key, admission, the rate limit and the body, in that order."""

import json
from collections.abc import Callable, Coroutine
from typing import Any, get_type_hints

from fastapi import APIRouter, Request, Response, Security
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import BaseModel

from biasly.server.body import BodyReader, JsonLimits, parse_body
from biasly.server.service import get_service

# This only describes keys in the OpenAPI document. `Service.authenticate` checks them.
KEY_SCHEME = Security(HTTPBearer(auto_error=False, scheme_name="key"))


class JsonResponse(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        # Escaping to ASCII lets a text with a lone surrogate through, which UTF-8 would not.
        return json.dumps(content, separators=(",", ":")).encode()


class JsonRoute(APIRoute):
    """A route whose endpoint takes `(body, request)` and returns a Response.

    It ignores the Content-Type, since real clients send any or none. It calls the endpoint
    directly, which is quicker than FastAPI's handler, so dependencies are not run.
    """

    unquoted_keys = False

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        model = get_type_hints(self.endpoint)["body"]

        async def handle(request: Request) -> Response:
            service = get_service(request)
            client, settings = service.authenticate(request), service.settings
            with service.admission.admit() as reserve:
                service.rate_limiter.consume(client)
                limits = JsonLimits(settings.max_texts)
                raw = await BodyReader(request, settings.max_body_bytes, limits.feed).read(reserve)
                body = parse_body(raw, model, self.unquoted_keys)
                response: Response = await self.endpoint(body, request)
                return response

        return handle


def api_router(
    tag: str, error_model: type[BaseModel], route_class: type[APIRoute] = JsonRoute
) -> APIRouter:
    return APIRouter(
        route_class=route_class,
        tags=[tag],
        dependencies=[KEY_SCHEME],
        responses={
            "4XX": {"model": error_model, "description": "An invalid request or key, or a limit."},
            503: {"model": error_model, "description": "Overloaded. See Retry-After."},
        },
    )
