"""Matrix, through Synapse's module synapse-http-antispam.

That module takes every JSON error for spam. So the only one here is the refusal of a flagged
message, and the server words its other errors under /hooks as plain text.
"""

import json
from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any
from urllib.parse import quote

import httpx2
from fastapi import Response
from pydantic import BaseModel

from biasly.review.platforms.base import HookCall, Platform, html_text
from biasly.review.store import intake
from biasly.review.store.records import Comment, Status
from biasly.server.errors import ApiError
from biasly.server.routing import JsonResponse

_CHECK = "check_event_for_spam"
_MESSAGES = ("m.room.message", "m.sticker")
_REPORT_DELAY_SECONDS = 2  # Synapse stores an event only after it has our answer
_REFUSALS = {
    None: "This message was not sent, because it looks hateful or abusive.",
    Status.HELD: "This message is held for a moderator. If they approve it, you can send it again.",
    Status.REMOVED: "A moderator has refused this message.",
}


class _Ping(BaseModel):
    id: str


class _Event(BaseModel):
    type: str
    room_id: str = ""
    sender: str = ""
    event_id: str = ""
    content: dict[str, Any] = {}


class _Check(BaseModel):
    event: _Event


class Matrix(Platform):
    name, title, signature_header = "matrix", "Matrix", "Authorization"
    more_paths = ("/{callback}",)

    def __init__(self, env: Mapping[str, str]) -> None:
        super().__init__(env)
        self._rooms = self.setting(env, "ROOMS", "").replace(",", " ").split()
        self.forwards = self.choice(env, "ACTION", "refuse", "report") == "report"
        self.needs_database = self.forwards
        if self.forwards:
            self._url = f"{self.address(env)}/_matrix/client/v3"
            self._headers = {"Authorization": f"Bearer {self.setting(env, 'TOKEN')}"}

    def sign(self, body: bytes) -> str:
        return f"Bearer {self._secret}"

    async def answer(self, call: HookCall) -> Response:
        callback = call.request.path_params.get("callback", _CHECK)
        if callback == "ping":
            return JsonResponse({"id": call.parse(_Ping).id, "status": "ok"})
        event = call.parse(_Check).event if callback == _CHECK else None
        if not (event and event.type in _MESSAGES and self._is_watched(event.room_id)):
            return JsonResponse({})
        text = _message_text(event.content)
        if self.forwards:
            comment = Comment(f"matrix:{event.event_id}", text, platform=self.name)
            message = {"room": event.room_id, "event": event.event_id}
            await call.queue_if_flagged(comment, message, _REPORT_DELAY_SECONDS)
        elif (status := await self._hold_if_flagged(call, event, text)) != Status.APPROVED:
            return JsonResponse({"errcode": "M_FORBIDDEN", "error": _REFUSALS[status]}, 403)
        return JsonResponse({})

    def _is_watched(self, room: str) -> bool:
        return not self._rooms or room in self._rooms

    async def _hold_if_flagged(self, call: HookCall, event: _Event, text: str) -> Status | None:
        """None for a flagged message that no moderator will see."""
        if not (verdict := await call.score(text)).flagged:
            return Status.APPROVED
        # A message that is sent again has a new event id, and must meet its earlier decision.
        key = sha256(json.dumps([event.room_id, event.sender, text]).encode()).hexdigest()[:32]
        link = f"https://matrix.to/#/{quote(event.room_id, safe='')}"
        comment = Comment(
            f"matrix:{key}", text, event.sender, link, event.room_id, platform=self.name
        )
        try:
            return await call.review.write(intake.submit, comment, verdict) if call.review else None
        except ApiError:  # the database is down, and an error would let the message through
            return None

    def send(self, client: httpx2.Client, key: str, payload: Mapping[str, Any]) -> None:
        room, event = (quote(payload[name], safe="") for name in ("room", "event"))
        url, report = f"{self._url}/rooms/{room}/report/{event}", {"reason": payload["reason"]}
        client.post(url, json=report, headers=self._headers).raise_for_status()

    def check_access(self, client: httpx2.Client) -> None:
        client.get(f"{self._url}/account/whoami", headers=self._headers).raise_for_status()

    def test_payload(self, text: str) -> dict[str, Any]:
        room = next(iter(self._rooms), "!test:example.org")
        return {"event": {"type": _MESSAGES[0], "room_id": room, "content": {"body": text}}}


def _message_text(content: Mapping[str, Any]) -> str:
    """Clients show one of several fields, and their sender can make them differ."""
    kept: dict[str, str] = {}
    for part in _parts(content):
        words = " ".join(part.split())
        if not any(words in earlier for earlier in kept):
            kept[words] = part
    return "\n\n".join(kept.values())


def _parts(content: Mapping[str, Any]) -> Iterator[str]:
    for fields in (content, content.get("m.new_content")):
        if isinstance(fields, dict):
            if isinstance(body := fields.get("body"), str):
                yield body
            if isinstance(html := fields.get("formatted_body"), str):
                yield html_text(html)
