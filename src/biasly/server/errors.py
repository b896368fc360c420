"""The error that rejects a request. Each protocol renders it in its own format."""

from collections.abc import Iterable, Mapping
from enum import StrEnum, auto
from typing import Any


class ErrorCode(StrEnum):
    INVALID_REQUEST = auto()
    MISSING_API_KEY = auto()
    INVALID_API_KEY = auto()
    INVALID_SIGNATURE = auto()
    NOT_FOUND = auto()
    METHOD_NOT_ALLOWED = auto()
    REQUEST_TIMEOUT = auto()
    CONFLICT = auto()
    REQUEST_TOO_LARGE = auto()
    RATE_LIMIT_EXCEEDED = auto()
    INTERNAL_ERROR = auto()
    OVERLOADED = auto()
    DATABASE_UNAVAILABLE = auto()


_STATUSES = {
    ErrorCode.INVALID_REQUEST: 400,
    ErrorCode.MISSING_API_KEY: 401,
    ErrorCode.INVALID_API_KEY: 401,
    ErrorCode.INVALID_SIGNATURE: 401,
    ErrorCode.NOT_FOUND: 404,
    ErrorCode.METHOD_NOT_ALLOWED: 405,
    ErrorCode.REQUEST_TIMEOUT: 408,
    ErrorCode.CONFLICT: 409,
    ErrorCode.REQUEST_TOO_LARGE: 413,
    ErrorCode.RATE_LIMIT_EXCEEDED: 429,
    ErrorCode.INTERNAL_ERROR: 500,
    ErrorCode.OVERLOADED: 503,
    ErrorCode.DATABASE_UNAVAILABLE: 503,
}


class ApiError(Exception):
    """Its message must never repeat a client's text or key."""

    def __init__(
        self,
        message: str,
        code: ErrorCode = ErrorCode.INVALID_REQUEST,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.code, self.status, self.headers = code, _STATUSES[code], headers or {}


def validation_error(errors: Iterable[Mapping[str, Any]]) -> ApiError:
    """Summarise pydantic's errors, since its own message would include the text."""
    lines = []
    for error in list(errors)[:3]:
        field = ".".join(str(part)[:40] for part in error["loc"])
        problem = "No such field" if error["type"] == "extra_forbidden" else error["msg"]
        lines.append(f"{field or 'The body'}: {problem}.")
    return ApiError(" ".join([*lines, "See /docs."]))
