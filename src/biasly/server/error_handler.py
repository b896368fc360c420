"""Turns an exception into the error response of the protocol that was called."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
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
    if path.startswith("/hooks") or path.endswith("/check_event_for_spam"):
        return _plain_response(error)
    return native.error_response(_as_api_error(error))


def _plain_response(error: Exception) -> Response:
    """Synapse takes any JSON error for spam, and so would refuse every message."""
    if isinstance(error, HTTPException) and error.status_code == 404:
        message = "There is no such hook, or it is off. Each needs its BIASLY_PLATFORM_SECRET."
        error = ApiError(message, ErrorCode.NOT_FOUND)
    known = _as_api_error(error)
    return PlainTextResponse(str(known), known.status, known.headers)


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
                "and in /v1alpha1 for Perspective's. The review queue needs --review-db."
            )
            return ApiError(message, ErrorCode.NOT_FOUND)
    return ApiError("Biasly failed on this request. Its log says where.", ErrorCode.INTERNAL_ERROR)
