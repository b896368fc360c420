"""Refusals as Google words them."""

from typing import Any

from fastapi import Response

from biasly.server.refusal import Cause, Refusal
from biasly.server.routing import JsonResponse

_ANALYZER_ERROR = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"
_ERROR_INFO = "type.googleapis.com/google.rpc.ErrorInfo"
_CODES = {Cause.MISSING_API_KEY: 403, Cause.INVALID_API_KEY: 400}
_REASONS = {Cause.MISSING_API_KEY: "API_KEY_MISSING", Cause.INVALID_API_KEY: "API_KEY_INVALID"}
_STATUSES = {
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    408: "DEADLINE_EXCEEDED",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
}


class AnalyzerRefusal(Refusal):
    def __init__(self, error_type: str, message: str, **more: Any) -> None:
        super().__init__(message)
        self.detail = {"errorType": error_type, **more}


def error_response(refusal: Refusal) -> Response:
    code = _CODES.get(refusal.cause, refusal.status)
    if isinstance(refusal, AnalyzerRefusal):
        detail = {"@type": _ANALYZER_ERROR, **refusal.detail}
    elif refusal.cause is Cause.INVALID_REQUEST:
        detail = {"@type": _ANALYZER_ERROR, "errorType": "INVALID_REQUEST"}
    else:
        detail = {"@type": _ERROR_INFO, "reason": _REASONS.get(refusal.cause, refusal.cause.name)}
    status = _STATUSES.get(code, "INVALID_ARGUMENT")
    fault = {"code": code, "message": str(refusal), "status": status, "details": [detail]}
    # httplib2 would take a challenge as a cue to look for credentials.
    headers = {name: value for name, value in refusal.headers.items() if name != "WWW-Authenticate"}
    return JsonResponse({"error": fault}, code, headers)
