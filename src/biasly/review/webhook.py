"""Sends decisions to the site, signed as the Standard Webhooks specification says."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import httpx2
from standardwebhooks import Webhook

from biasly.errors import BiaslyError
from biasly.review.outgoing import checked_url

_SECRET = "BIASLY_REVIEW_WEBHOOK_SECRET"
_BASE64_KEY = re.compile(r"(whsec_)?(?=.{32})([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2,3}={0,2})?")


class DecisionWebhook:
    def __init__(self, url: str, env: Mapping[str, str]) -> None:
        self._url = checked_url(url, "--review-webhook")
        if not _BASE64_KEY.fullmatch(secret := env.get(_SECRET, "").strip()):
            raise BiaslyError(
                f"--review-webhook needs {_SECRET} to sign with: 24 bytes or more, in Base64.\n"
                f"Make one with: export {_SECRET}=whsec_$(openssl rand -base64 32)"
            )
        self._signer = Webhook(secret)

    def send(self, client: httpx2.Client, key: str, payload: Mapping[str, Any]) -> None:
        body, now = json.dumps(payload), datetime.now(UTC)
        headers = {
            "Content-Type": "application/json",
            "webhook-id": key,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(key, now, body),
        }
        client.post(self._url, content=body, headers=headers).raise_for_status()
