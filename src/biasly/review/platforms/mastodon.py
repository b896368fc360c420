"""Mastodon's webhook. A flagged post is reported, into Mastodon's own queue of reports."""

from collections.abc import Mapping
from html import escape
from typing import Any

import httpx2
from fastapi import Response
from pydantic import BaseModel

from biasly.review.platforms.base import HookCall, Platform, html_text
from biasly.review.store.records import Comment
from biasly.server.routing import JsonResponse

_EVENTS = ("status.created", "status.updated")
_VISIBLE = ("public", "unlisted")  # a report cannot attach a post that its sender may not see


class _Account(BaseModel, coerce_numbers_to_str=True):
    id: str
    acct: str | None = None


class _Media(BaseModel):
    description: str | None = None


class _Option(BaseModel):
    title: str


class _Poll(BaseModel):
    options: list[_Option]


class _Status(BaseModel, coerce_numbers_to_str=True):
    id: str
    account: _Account
    visibility: str = "public"
    content: str
    url: str | None = None
    spoiler_text: str | None = None
    media_attachments: list[_Media] = []
    poll: _Poll | None = None
    reblog: object = None

    def all_text(self) -> str:
        parts = [self.spoiler_text, html_text(self.content)]
        parts += [option.title for option in (self.poll.options if self.poll else ())]
        parts += [media.description for media in self.media_attachments]
        return "\n\n".join(filter(None, parts))


class _Event(BaseModel):
    event: str


class _StatusEvent(BaseModel):
    object: _Status


class Mastodon(Platform):
    name, title, signature_header = "mastodon", "Mastodon", "X-Hub-Signature"
    needs_database = True

    def __init__(self, env: Mapping[str, str]) -> None:
        super().__init__(env)
        self.forwards = any(self.setting(env, name, "") for name in ("URL", "TOKEN"))
        if self.forwards:
            self._url = self.address(env)
            self._headers = {"Authorization": f"Bearer {self.setting(env, 'TOKEN')}"}

    async def answer(self, call: HookCall) -> Response:
        if call.parse(_Event).event in _EVENTS:
            status = call.parse(_StatusEvent).object
            if status.visibility in _VISIBLE and not status.reblog:
                item_id, text = f"mastodon:{status.id}", status.all_text()
                comment = Comment(
                    item_id, text, status.account.acct, status.url, platform=self.name
                )
                message = {"status": status.id, "account": status.account.id}
                await call.queue_if_flagged(comment, message if self.forwards else None)
        return JsonResponse({})

    def send(self, client: httpx2.Client, key: str, payload: Mapping[str, Any]) -> None:
        report = {
            "account_id": payload["account"],
            "status_ids": [payload["status"]],
            "comment": payload["reason"],
            "category": "other",
            "forward": False,
        }
        response = client.post(f"{self._url}/api/v1/reports", json=report, headers=self._headers)
        if response.status_code == 404:
            self.check_access(client)  # if the address is right, the post has been deleted
        else:
            response.raise_for_status()

    def check_access(self, client: httpx2.Client) -> None:
        url = f"{self._url}/api/v1/accounts/verify_credentials"
        client.get(url, headers=self._headers).raise_for_status()

    def test_payload(self, text: str) -> dict[str, Any]:
        status = {"id": "0", "account": {"id": "0"}, "visibility": "public"}
        return {"event": _EVENTS[0], "object": status | {"content": f"<p>{escape(text)}</p>"}}
