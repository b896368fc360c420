"""Turns an exception into the error response of the protocol that was called."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from biasly.errors import BiaslyError
from biasly.server import native, openai
from biasly.server.errors import ApiError, ErrorCode, validation_error
from biasly.server.perspective import errors as perspective

EXPECTED_ERRORS = (ApiError, BiaslyError, RequestValidationError, HTTPException, ClientDisconnect)
_CLIENT_CLOSED_REQUEST = 499  # the status that nginx logs; no client receives it


async def handle_error(request: Request, error: Exception) -> Response:
    if isinstance(error, ClientDisconnect):
        return Response(status_code=_CLIENT_CLOSED_REQUEST)
    path = request.scope["path"]
    if path.startswith(("/v1alpha1", "/batch", "/$discovery", "/comments:")):
        return perspective.error_response(_as_api_error(error))
    if path.endswith("/moderations"):
        return openai.error_response(_as_api_error(error))
    return native.error_response(_as_api_error(error))


def _as_api_error(error: Exception) -> ApiError:
    match error:
        case ApiError():
            return error
        case BiaslyError():
            return ApiError(" ".join(str(error).splitlines()))
        case RequestValidationError():
            return validation_error(error.errors())
        case HTTPException(status_code=405):
            message = "This route does not take that method. See /docs."
            return ApiError(message, ErrorCode.METHOD_NOT_ALLOWED, error.headers)
        case HTTPException():
            message = (
                "There is no such route. See /docs. A base URL ends in /v1 for OpenAI's clients, "
                "and in /v1alpha1 for Perspective's."
            )
            return ApiError(message, ErrorCode.NOT_FOUND)
    return ApiError("Biasly failed on this request. Its log says where.", ErrorCode.INTERNAL_ERROR)
