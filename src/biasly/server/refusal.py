"""Why a request gets no verdict. Each protocol puts it in its own words."""

from collections.abc import Iterable, Mapping
from enum import StrEnum, auto
from typing import Any


class Cause(StrEnum):
    INVALID_REQUEST = auto()
    MISSING_API_KEY = auto()
    INVALID_API_KEY = auto()
    NOT_FOUND = auto()
    METHOD_NOT_ALLOWED = auto()
    REQUEST_TIMEOUT = auto()
    REQUEST_TOO_LARGE = auto()
    RATE_LIMIT_EXCEEDED = auto()
    INTERNAL_ERROR = auto()
    OVERLOADED = auto()


_STATUSES = {
    Cause.INVALID_REQUEST: 400,
    Cause.MISSING_API_KEY: 401,
    Cause.INVALID_API_KEY: 401,
    Cause.NOT_FOUND: 404,
    Cause.METHOD_NOT_ALLOWED: 405,
    Cause.REQUEST_TIMEOUT: 408,
    Cause.REQUEST_TOO_LARGE: 413,
    Cause.RATE_LIMIT_EXCEEDED: 429,
    Cause.INTERNAL_ERROR: 500,
    Cause.OVERLOADED: 503,
}


class Refusal(Exception):
    """Its message never repeats a text or a key."""

    def __init__(
        self,
        message: str,
        cause: Cause = Cause.INVALID_REQUEST,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.cause, self.status, self.headers = cause, _STATUSES[cause], headers or {}


def invalid_fields(faults: Iterable[Mapping[str, Any]]) -> Refusal:
    """From Pydantic's account of a body, whose own wording of it would include the text."""
    lines = []
    for fault in list(faults)[:3]:
        place = ".".join(str(part)[:40] for part in fault["loc"] if part != "body")
        problem = "No such field" if fault["type"] == "extra_forbidden" else fault["msg"]
        lines.append(f"{place or 'The body'}: {problem}.")
    return Refusal(" ".join([*lines, "See /docs."]))
