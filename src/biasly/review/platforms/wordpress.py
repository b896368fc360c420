"""The WordPress plugin's calls. Comments wait in WordPress's queue, and its decisions come back."""

from html import escape
from typing import Any, Literal

from fastapi import Response
from pydantic import BaseModel, Field

from biasly.review.platforms.base import HookCall, Platform, html_text, reason
from biasly.review.store import decisions, intake
from biasly.review.store.records import Comment, storable
from biasly.server.routing import JsonResponse


class _Decision(BaseModel):
    id: str = Field(max_length=240)
    decision: Literal["approve", "remove"]
    moderator: str
    held_at: float = Field(ge=1, allow_inf_nan=False)
    author: str | None = None
    url: str | None = None
    thread: str | None = None


class _Call(BaseModel):
    content: str
    decided: _Decision | None = None


class WordPress(Platform):
    name, title, signature_header = "wordpress", "WordPress", "X-Biasly-Signature"

    async def answer(self, call: HookCall) -> Response:
        body = call.parse(_Call)
        text, decided = html_text(body.content), body.decided
        verdict = await call.score(text, is_new=not decided)
        if decided and call.review:
            item_id = f"wordpress:{storable(decided.id)}"
            comment = Comment(
                item_id, text, decided.author, decided.url, decided.thread, platform=self.name
            )
            await call.review.write(intake.held_elsewhere, comment, verdict, decided.held_at)
            # The suffix keeps them apart from a moderator of the same name on the review page.
            moderator = f"{storable(decided.moderator)} (WordPress)"
            status = decisions.STATUS_AFTER[decided.decision]
            await call.review.write(decisions.decide, item_id, status, moderator, overrule=True)
        if verdict.flagged:
            return JsonResponse({"action": "hold", "reason": reason(verdict)})
        return JsonResponse({"action": "publish"})

    def test_payload(self, text: str) -> dict[str, Any]:
        return {"content": escape(text)}
