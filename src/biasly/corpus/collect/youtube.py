"""The spider for YouTube's comments and replies, through the Data API."""

import asyncio
import json
import re
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from scrapy import Request
from w3lib.url import add_or_replace_parameter, url_query_cleaner

from biasly.corpus.collect.frontier import Findings, Visit
from biasly.corpus.collect.manners import host_of
from biasly.corpus.collect.spider import FrontierSpider
from biasly.corpus.preprocess.documents import Document, Tally
from biasly.corpus.store import expiry
from biasly.corpus.store.database import Corpus
from biasly.errors import BiaslyError

_VIDEO = re.compile(r"(?:^|[?&]v=|youtu\.be/|/(?:shorts|embed|live)/)([\w-]{11})(?:$|[?&#/])", re.A)
_CHANNEL = re.compile(r"(?:^|/channel/)(UC[\w-]{22})(?:$|[?/])", re.ASCII)
_EVERY_CALL = {"maxResults": 100, "textFormat": "plainText"}
_PASSED_OVER = {
    "commentsDisabled": "has its comments switched off",
    "videoNotFound": "was not found",
    "channelNotFound": "was not found",
    "commentNotFound": "was deleted",
    "commentThreadNotFound": "was deleted",
    "forbidden": "is not public",
}
_RATE_LIMITS = ("rateLimitExceeded", "userRateLimitExceeded")
_PASSING = (*_RATE_LIMITS, "processingFailure", "backendError")
_IDS_PER_CALL = 50  # the most that comments.list takes
_TRIES = 5
_AS_AN_API: Any = {"ROBOTSTXT_OBEY": False, "REDIRECT_ENABLED": False, "RETRY_HTTP_CODES": []}


def first_call(api: str, named: str) -> str:
    """For a video or a channel, by its id or its address."""
    if channel := _CHANNEL.search(named):
        wanted = {"allThreadsRelatedToChannelId": channel[1]}
    elif video := _VIDEO.search(named):
        wanted = {"videoId": video[1]}
    else:
        raise BiaslyError(
            f'"{named}" is not a video or a channel.\n'
            "Give a video's address, or a channel's id, which starts with UC."
        )
    query = {"part": "snippet,replies", **wanted, "order": "time", **_EVERY_CALL}
    return f"{api.rstrip('/')}/commentThreads?{urlencode(query)}"


class YouTubeSpider(FrontierSpider):
    name = "youtube"
    custom_settings = _AS_AN_API
    key: str

    async def visit(self, visit: Visit) -> Findings:
        # The fragment holds what the call does not say: a reply's video, and which walk this is.
        call, _, noted = visit.url.partition("#")
        video, walk = noted.partition("/")[0], visit.depth
        asked = dict(parse_qsl(urlsplit(call).query))
        page, reason = await self._call(call)
        if reason == "invalidPageToken" and "pageToken" in asked and walk < _TRIES:
            # It lapsed. Walk again from the top, through pages whose tokens may be the same.
            call, walk = url_query_cleaner(call, ["pageToken"], remove=True), walk + 1
            page, reason = await self._call(call)
        if reason:
            named = asked.get("videoId") or asked.get("allThreadsRelatedToChannelId")
            if reason not in _PASSED_OVER:
                self.tell(f"YouTube failed on comments under {named or video} ({reason}).")
                self.frontier.intake.tally["calls that failed, to be tried next time"] += 1
                return Findings(again=True)
            self.tell(f"{named or 'A comment'} {_PASSED_OVER[reason]}, and is passed over.")
            return Findings(again=named is not None)
        documents: list[Document] = []
        links: list[Visit] = []
        for item in page.get("items", []):
            if "parentId" in asked:
                documents.append(self._document(item, video, asked["parentId"]))
            else:
                documents += self._thread(item)
                links += map(Visit, _further_replies(call, item))
        if token := page.get("nextPageToken"):
            following = add_or_replace_parameter(call, "pageToken", token)
            links.append(Visit(f"{following}#{video}/{walk}", walk))
        return Findings(documents, links, again=not {"pageToken", "parentId"} & {*asked})

    async def _call(self, url: str) -> tuple[dict[str, Any], str | None]:
        """The answer, and the reason if it is an error."""
        for attempt in range(_TRIES):
            request = Request(url, headers={"X-Goog-Api-Key": self.key})  # so it is never stored
            try:
                response = await self.crawler.engine.download_async(request)
                page = json.loads(response.body) if response.status < 500 else {}
            except Exception as error:  # Scrapy's failures to download share no other class
                raise BiaslyError(
                    f"{host_of(url)} gave no answer of the Data API ({error}).\n"
                    "Check the network. The same command goes on from here."
                ) from None
            if response.status == 200:
                return page, None
            reason = _reason(page.get("error", {})) or f"status {response.status}"
            if not (reason in _PASSING or response.status >= 500 or response.status == 429):
                break
            await asyncio.sleep(10 * self.settings.getfloat("DOWNLOAD_DELAY") * 2**attempt)
        _raise_if_fatal(reason, response.status)
        return {}, reason

    def _thread(self, thread: dict[str, Any]) -> Iterator[Document]:
        top, video = thread["snippet"]["topLevelComment"], thread["snippet"].get("videoId", "")
        yield self._document(top, video, None)
        for reply in thread.get("replies", {}).get("comments", []):
            yield self._document(reply, video, top["id"])

    def _document(self, comment: dict[str, Any], video: str, parent: str | None) -> Document:
        watch = f"https://www.youtube.com/watch?v={video}"
        text = comment["snippet"].get("textDisplay", "")
        above = f"{watch}&lc={parent}" if parent else watch
        return Document(
            text, self.source, f"{watch}&lc={comment['id']}", above, refreshed=time.time()
        )


class RefreshSpider(YouTubeSpider):
    """Fetches the stored comments by id. It renews the unchanged ones and expires the rest."""

    corpus: Corpus
    api: str
    tally: Tally

    async def collect(self) -> None:
        stored = [(url.partition("&lc=")[2], key) for key, url in expiry.refreshable(self.corpus)]
        for first in range(0, len(stored), _IDS_PER_CALL):
            await self._refresh(stored[first : first + _IDS_PER_CALL])

    async def _refresh(self, stored: list[tuple[str, int]]) -> None:
        query = {"part": "snippet", "id": ",".join(dict(stored)), "textFormat": "plainText"}
        page, reason = await self._call(f"{self.api.rstrip('/')}/comments?{urlencode(query)}")
        if reason in (*_PASSED_OVER, "processingFailure") and len(stored) > 1:
            for half in (stored[::2], stored[1::2]):  # the error does not say which id is at fault
                await self._refresh(half)
        elif reason and reason not in _PASSED_OVER:
            self.tally[f"comments that YouTube failed to give ({reason})"] += len(stored)
        else:
            texts = {
                item["id"]: item["snippet"].get("textDisplay", "") for item in page.get("items", [])
            }
            same = {key for name, key in stored if Document(texts.get(name, ""), "").key == key}
            expiry.set_refreshed(self.corpus, same, time.time())
            expiry.set_refreshed(self.corpus, {key for _, key in stored} - same, 0)
            self.tally["comments refreshed"] += len(same)
            self.tally["comments edited or removed, for corpus expire to delete"] += len(
                stored
            ) - len(same)


def _further_replies(call: str, thread: dict[str, Any]) -> Iterator[str]:
    """A thread carries only some of its replies."""
    about = thread["snippet"]
    if about.get("totalReplyCount", 0) > len(thread.get("replies", {}).get("comments", [])):
        query = {"part": "snippet", "parentId": about["topLevelComment"]["id"], **_EVERY_CALL}
        api = call.partition("/commentThreads")[0]
        yield f"{api}/comments?{urlencode(query)}#{about.get('videoId', '')}"


def _reason(error: dict[str, Any]) -> str | None:
    """A fault of the key is named in `details`, and all others in `errors`."""
    named = (part.get("reason") for field in ("details", "errors") for part in error.get(field, []))
    return next(filter(None, named), None)


def _raise_if_fatal(reason: str, status: int) -> None:
    """These failures would meet every other call too. Any other concerns one call alone."""
    if reason in ("quotaExceeded", "dailyLimitExceeded"):
        raise BiaslyError(
            "The key's daily quota is used up. What came before is kept.\n"
            "After midnight Pacific Time, the same command goes on from here."
        )
    if status == 429 or reason in _RATE_LIMITS:
        raise BiaslyError(
            "YouTube asks for fewer calls.\n"
            "Wait, then go on from here with the same command and a longer --delay."
        )
    if "key" in reason.lower() or (status in (401, 403) and reason not in _PASSED_OVER):
        raise BiaslyError(
            f"YouTube refused the call ({reason}).\nCheck the key, and that its project has the "
            "YouTube Data API v3 enabled. The same command goes on from here."
        )
