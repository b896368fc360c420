"""Errors in Google's format."""

from typing import Any

from fastapi import Response

from biasly.server.errors import ApiError, ErrorCode
from biasly.server.routing import JsonResponse

_ANALYZER_ERROR = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"
_ERROR_INFO = "type.googleapis.com/google.rpc.ErrorInfo"
_KEY_ERRORS = {
    ErrorCode.MISSING_API_KEY: (403, "API_KEY_MISSING"),
    ErrorCode.INVALID_API_KEY: (400, "API_KEY_INVALID"),
}
_STATUS_NAMES = {
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    408: "DEADLINE_EXCEEDED",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
}


class AnalyzerError(ApiError):
    def __init__(self, error_type: str, message: str, **fields: Any) -> None:
        super().__init__(message)
        self.detail = {"errorType": error_type, **fields}


def error_response(error: ApiError) -> Response:
    code, reason = _KEY_ERRORS.get(error.code, (error.status, error.code.name))
    detail = {"@type": _ERROR_INFO, "reason": reason}
    if error.code is ErrorCode.INVALID_REQUEST:
        fields = error.detail if isinstance(error, AnalyzerError) else {"errorType": reason}
        detail = {"@type": _ANALYZER_ERROR, **fields}
    status = _STATUS_NAMES.get(code, "INVALID_ARGUMENT")
    body = {"code": code, "message": str(error), "status": status, "details": [detail]}
    # httplib2 would respond to a challenge by looking for credentials.
    headers = {name: value for name, value in error.headers.items() if name != "WWW-Authenticate"}
    return JsonResponse({"error": body}, code, headers)
