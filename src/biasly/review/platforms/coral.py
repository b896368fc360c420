"""Coral's external moderation phase. A flagged comment is withheld, into Coral's own queue."""

from html import escape
from typing import Any

from fastapi import Response
from pydantic import BaseModel

from biasly.review.platforms.base import HookCall, Platform, html_text
from biasly.server.routing import JsonResponse

_WITHHOLD = {
    "status": "SYSTEM_WITHHELD",
    "actions": [{"actionType": "FLAG", "reason": "COMMENT_DETECTED_TOXIC"}],
}


class _Comment(BaseModel):
    body: str


class _Phase(BaseModel):
    comment: _Comment


class Coral(Platform):
    name, title, signature_header = "coral", "Coral", "X-Coral-Signature"

    async def answer(self, call: HookCall) -> Response:
        verdict = await call.score(html_text(call.parse(_Phase).comment.body))
        # Any status, even APPROVED, would skip Coral's later phases, such as pre-moderation.
        return JsonResponse(_WITHHOLD) if verdict.flagged else Response(status_code=204)

    def test_payload(self, text: str) -> dict[str, Any]:
        return {"action": "NEW", "comment": {"body": escape(text), "parentID": None}}
