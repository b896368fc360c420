"""Calls the YouTube Data API, with retries, and sorts its errors into fatal ones and the rest."""

import asyncio
import json
from typing import Any

from scrapy import Request

from biasly.corpus.collect.middlewares import host_of
from biasly.corpus.collect.spider import FrontierSpider
from biasly.errors import BiaslyError

UNAVAILABLE = {
    "commentsDisabled": "has its comments switched off",
    "forbidden": "is not public",
    **dict.fromkeys(("videoNotFound", "channelNotFound"), "was not found"),
    **dict.fromkeys(("commentNotFound", "commentThreadNotFound"), "was deleted"),
}
_RATE_LIMITS = ("rateLimitExceeded", "userRateLimitExceeded")
_TRANSIENT = (*_RATE_LIMITS, "processingFailure", "backendError")
_ATTEMPTS = 5
_SETTINGS: Any = {"ROBOTSTXT_OBEY": False, "REDIRECT_ENABLED": False, "RETRY_HTTP_CODES": []}


class DataApiSpider(FrontierSpider):
    name = "youtube"
    custom_settings = _SETTINGS
    api: str
    key: str

    async def call(self, url: str) -> tuple[dict[str, Any], str]:
        """Return the response, or the reason for an error that concerns this call alone."""
        for attempt in range(_ATTEMPTS):
            request = Request(url, headers={"X-Goog-Api-Key": self.key})  # URLs get stored
            try:
                response = await self.crawler.engine.download_async(request)
                page = json.loads(response.body) if response.status < 500 else {}
            except Exception as error:  # Scrapy's download errors have no common base class
                raise BiaslyError(
                    f"The Data API at {host_of(url)} did not answer ({error}).\n"
                    "Check the network, then run the same command again to continue."
                ) from None
            if response.status == 200:
                return page, ""
            reason = _error_reason(page.get("error", {})) or f"status {response.status}"
            if not (reason in _TRANSIENT or response.status >= 500 or response.status == 429):
                break
            await asyncio.sleep(10 * self.settings.getfloat("DOWNLOAD_DELAY") * 2**attempt)
        _raise_if_fatal(reason, response.status)
        return {}, reason


def _error_reason(error: dict[str, Any]) -> str | None:
    """Problems with the key are named in `details`, and all others in `errors`."""
    parts = (part for field in ("details", "errors") for part in error.get(field, []))
    return next((part["reason"] for part in parts if part.get("reason")), None)


def _raise_if_fatal(reason: str, status: int) -> None:
    """Stop at the errors that every other call would meet too."""
    if reason in ("quotaExceeded", "dailyLimitExceeded"):
        raise BiaslyError(
            "The key's daily quota is used up. What was fetched so far is kept.\n"
            "After midnight Pacific Time, run the same command again to continue."
        )
    if status == 429 or reason in _RATE_LIMITS:
        raise BiaslyError("YouTube asks for fewer calls.\nWait, then use a longer --delay.")
    if "key" in reason.lower() or (status in (401, 403) and reason not in UNAVAILABLE):
        raise BiaslyError(
            f"YouTube refused the call ({reason}).\nCheck the key, and that its project has the "
            "YouTube Data API v3 enabled. Then run the same command again to continue."
        )
