"""The door that every JSON route stands behind: key, room, rate, then the body."""

import json
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, get_type_hints

from fastapi import APIRouter, Request, Response, Security
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import BaseModel

from biasly.detect.batcher import Result, Steps
from biasly.server.body import BodyReader, JsonShape, parse_object
from biasly.server.service import service_of

# It tells the OpenAPI document of keys. `Service.identify` is what checks them.
KEY_SCHEME = Security(HTTPBearer(auto_error=False, scheme_name="key"))


class JsonResponse(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":")).encode()  # ASCII, so any text survives


class GuardedRoute(APIRoute):
    """Its endpoint takes `(asked, request)` and returns a Response.

    The body is parsed here, whatever its Content-Type, since real clients send any or none.
    """

    unquoted_keys = False

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        model: type[BaseModel] = get_type_hints(self.endpoint)["asked"]

        async def guarded(request: Request) -> Response:
            service = service_of(request)
            client, limits = service.identify(request), service.settings
            with service.room.place() as place:
                service.rates.admit(client)
                shape = JsonShape(limits.max_texts)
                body = await BodyReader(request, limits.max_body_bytes, shape.inspect).read(place)
                request.state.body_bytes = len(body)
                asked = model.model_validate(parse_object(body, self.unquoted_keys))
                response: Response = await self.endpoint(asked, request)
                return response

        return guarded


def guarded_router(
    tag: str, error_body: type[BaseModel], route_class: type[GuardedRoute] = GuardedRoute
) -> APIRouter:
    return APIRouter(
        route_class=route_class,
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
