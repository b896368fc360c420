"""The door that every JSON route stands behind: key, room, rate, then the body."""

import json
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from fastapi import APIRouter, Request, Response, Security
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import BaseModel

from biasly.detect.batcher import Result, Steps
from biasly.server.body import JsonShape, parse_object, read_body
from biasly.server.service import service_of

# It tells the OpenAPI document of keys. `Service.identify` is what checks them.
KEY_SCHEME = Security(HTTPBearer(auto_error=False, scheme_name="key"))


class JsonResponse(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":")).encode()  # ASCII, so any text survives


class _ReadRequest(Request):
    """Hands FastAPI a body that is already parsed. Real clients send any Content-Type, or none."""

    def __init__(self, request: Request, body: bytes) -> None:
        others = [header for header in request.scope["headers"] if header[0] != b"content-type"]
        request.scope["headers"] = [*others, (b"content-type", b"application/json")]
        super().__init__(request.scope, request.receive)
        self._read, self._parsed = body, parse_object(body)

    async def body(self) -> bytes:
        return self._read

    async def json(self) -> Any:
        return self._parsed


class _GuardedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            service = service_of(request)
            client, limits = service.identify(request), service.settings
            with service.room.place() as place:
                service.rates.admit(client)
                shape = JsonShape(limits.max_texts)
                body = await read_body(request, place, limits.max_body_bytes, shape.inspect)
                return await handle(_ReadRequest(request, body))

        return guarded


def guarded_router(tag: str, error_body: type[BaseModel]) -> APIRouter:
    return APIRouter(
        route_class=_GuardedRoute,
        tags=[tag],
        dependencies=[KEY_SCHEME],
        responses={
            "4XX": {"model": error_body, "description": "A bad request, key or rate."},
            503: {"model": error_body, "description": "The queue is full. See Retry-After."},
        },
    )


async def score(request: Request, work: Sequence[Steps[Result]]) -> list[Result]:
    """Run one piece of work for each text of an admitted request."""
    service = service_of(request)
    service.rates.charge(request.state.client, len(work) - 1)
    results = await service.run(request, work)
    request.state.texts = len(work)
    return results
