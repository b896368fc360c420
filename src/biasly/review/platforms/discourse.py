"""Discourse's webhook. A flagged post is flagged there too, into Discourse's review queue."""

from collections.abc import Mapping
from html import escape
from typing import Any

import httpx2
from fastapi import Response
from pydantic import BaseModel

from biasly.review.platforms.base import HookCall, Platform, html_text
from biasly.review.store.records import Comment
from biasly.server.routing import JsonResponse

_NOTIFY_MODERATORS = 7  # the kind of flag that carries a message
_EVENTS = ("post_created", "post_edited", "post_recovered")


class _Post(BaseModel):
    id: int
    raw: str = ""
    cooked: str = ""
    user_id: int | None = None
    username: str | None = None
    post_number: int = 0
    topic_title: str | None = None
    topic_archetype: str | None = None

    def is_for_review(self) -> bool:
        """Bots have ids below 1. A flag's message is itself a private message."""
        is_bot = self.user_id is not None and self.user_id < 1
        return not is_bot and self.topic_archetype != "private_message"

    def all_text(self) -> str:
        title = self.topic_title if self.post_number == 1 else None
        return "\n\n".join(filter(None, [title, html_text(self.cooked) or self.raw]))


class _Event(BaseModel):
    post: _Post | None = None


class Discourse(Platform):
    name, title, signature_header = "discourse", "Discourse", "X-Discourse-Event-Signature"
    needs_database = True

    def __init__(self, env: Mapping[str, str]) -> None:
        super().__init__(env)
        self.forwards = any(self.setting(env, name, "") for name in ("URL", "API_KEY"))
        if self.forwards:
            self._url = self.address(env)
            self._hides = self.choice(env, "ACTION", "flag", "hide") == "hide"
            self._headers = {
                "Api-Key": self.setting(env, "API_KEY"),
                "Api-Username": self.setting(env, "API_USER", "system"),
            }

    async def answer(self, call: HookCall) -> Response:
        event = call.request.headers.get("X-Discourse-Event", _EVENTS[0])
        post = call.parse(_Event).post if event in _EVENTS else None
        if post and post.is_for_review():
            text, item_id = post.all_text(), f"discourse:{post.id}"
            comment = Comment(
                item_id, text, post.username, None, post.topic_title, platform=self.name
            )
            await call.queue_if_flagged(comment, {"post": post.id} if self.forwards else None)
        return JsonResponse({})

    def send(self, client: httpx2.Client, key: str, payload: Mapping[str, Any]) -> None:
        form = {  # not JSON, since Discourse compares booleans with the string "true"
            "id": payload["post"],
            "post_action_type_id": _NOTIFY_MODERATORS,
            "message": payload["reason"],
            "queue_for_review": str(self._hides).lower(),
        }
        response = client.post(f"{self._url}/post_actions.json", data=form, headers=self._headers)
        if response.status_code == 404:
            self.check_access(client)  # if the address is right, the post has been deleted
        elif not (response.status_code == 403 and self._is_flagged(client, payload["post"])):
            response.raise_for_status()

    def _is_flagged(self, client: httpx2.Client, post: int) -> bool:
        """A repeated flag gets the same status as a wrong key."""
        response = client.get(f"{self._url}/posts/{post}.json", headers=self._headers)
        actions = response.raise_for_status().json().get("actions_summary", ())
        return any(one["id"] == _NOTIFY_MODERATORS and one.get("acted") for one in actions)

    def check_access(self, client: httpx2.Client) -> None:
        client.get(f"{self._url}/session/current.json", headers=self._headers).raise_for_status()

    def test_payload(self, text: str) -> dict[str, Any]:
        return {"post": {"id": 0, "user_id": 1, "raw": text, "cooked": f"<p>{escape(text)}</p>"}}
