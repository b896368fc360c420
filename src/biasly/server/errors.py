"""Turns whatever went wrong into the error body of the protocol that was called."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from biasly.errors import BiaslyError
from biasly.server import native, openai
from biasly.server.perspective import errors as perspective
from biasly.server.refusal import Cause, Refusal, invalid_fields

EXPECTED = (
    Refusal,
    BiaslyError,
    RequestValidationError,
    ValidationError,
    HTTPException,
    ClientDisconnect,
)
_CLIENT_LEFT = 499  # as nginx logs it; nobody receives it


async def error_response(request: Request, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        return Response(status_code=_CLIENT_LEFT)
    path = request.scope["path"]
    if path.startswith(("/v1alpha1", "/batch", "/$discovery", "/comments:")):
        return perspective.error_response(_as_refusal(error))
    protocol = openai if path.endswith("/moderations") else native
    response: Response = protocol.error_response(_as_refusal(error))
    return response


def _as_refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case BiaslyError():
            return Refusal(" ".join(str(error).splitlines()))
        case RequestValidationError() | ValidationError():
            return invalid_fields(error.errors())
        case HTTPException(status_code=405):
            message = "This route does not take that method. See /docs."
            return Refusal(message, Cause.METHOD_NOT_ALLOWED, error.headers)
        case HTTPException():
            message = (
                "There is no such route. See /docs. A base URL ends in /v1 for OpenAI's clients, "
                "and in /v1alpha1 for Perspective's."
            )
            return Refusal(message, Cause.NOT_FOUND)
    return Refusal("Biasly failed on this request. Its log says where.", Cause.INTERNAL_ERROR)
