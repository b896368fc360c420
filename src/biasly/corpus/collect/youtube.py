"""Collects YouTube's comments and replies through the Data API."""

import re
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from w3lib.url import add_or_replace_parameter, url_query_cleaner

from biasly.corpus.collect.frontier import PageResult, Visit
from biasly.corpus.collect.youtube_api import UNAVAILABLE, DataApiSpider
from biasly.corpus.preprocess.documents import Document
from biasly.errors import BiaslyError

_VIDEO = re.compile(r"(?:^|[?&]v=|youtu\.be/|/(?:shorts|embed|live)/)([\w-]{11})(?:$|[?&#/])", re.A)
_CHANNEL = re.compile(r"(?:^|/channel/)(UC[\w-]{22})(?:$|[?/])", re.ASCII)
_COMMON_PARAMETERS = {"maxResults": 100, "textFormat": "plainText"}
_MAX_RESTARTS = 5


def first_page_url(api: str, name: str) -> str:
    """`name` is the id or address of a video or a channel."""
    if channel := _CHANNEL.search(name):
        wanted = {"allThreadsRelatedToChannelId": channel[1]}
    elif video := _VIDEO.search(name):
        wanted = {"videoId": video[1]}
    else:
        raise BiaslyError(
            f'"{name}" is not a video or a channel.\n'
            "Give a video's address, or a channel's id, which starts with UC."
        )
    query = {"part": "snippet,replies", **wanted, "order": "time", **_COMMON_PARAMETERS}
    return f"{api}/commentThreads?{urlencode(query)}"


class YouTubeSpider(DataApiSpider):
    async def visit(self, visit: Visit) -> PageResult:
        # The URL's fragment holds a reply's video, and how often the pagination has restarted.
        url, _, fragment = visit.url.partition("#")
        video, restarts = fragment.partition("/")[0], visit.depth
        query = dict(parse_qsl(urlsplit(url).query))
        page, error = await self.call(url)
        if error == "invalidPageToken" and "pageToken" in query and restarts < _MAX_RESTARTS:
            # The token has expired. The new fragment lets pages with the same tokens be queued.
            url, restarts = url_query_cleaner(url, ["pageToken"], remove=True), restarts + 1
            page, error = await self.call(url)
        name = query.get("videoId") or query.get("allThreadsRelatedToChannelId")
        if error in UNAVAILABLE:
            self.warn(f"{name or 'A comment'} {UNAVAILABLE[error]}, and is skipped.")
            return PageResult(revisit=name is not None)
        if error:
            self.warn(f"YouTube failed on comments under {name or video} ({error}).")
            self.counts["calls that failed, to be tried next time"] += 1
            return PageResult(revisit=True)
        documents: list[Document] = []
        links: list[Visit] = []
        for item in page.get("items", []):
            if "parentId" in query:
                documents.append(self._document(item, video, query["parentId"]))
            else:
                documents += self._thread(item, links)
        if token := page.get("nextPageToken"):
            next_url = add_or_replace_parameter(url, "pageToken", token)
            links.append(Visit(f"{next_url}#{video}/{restarts}", restarts))
        return PageResult(documents, links, revisit=not {"pageToken", "parentId"} & {*query})

    def _thread(self, thread: dict[str, Any], links: list[Visit]) -> Iterator[Document]:
        """A thread carries only some of its replies, so a call for the rest goes into `links`."""
        snippet, replies = thread["snippet"], thread.get("replies", {}).get("comments", [])
        top, video = snippet["topLevelComment"], snippet.get("videoId", "")
        yield self._document(top, video, None)
        yield from (self._document(reply, video, top["id"]) for reply in replies)
        if snippet.get("totalReplyCount", 0) > len(replies):
            query = {"part": "snippet", "parentId": top["id"], **_COMMON_PARAMETERS}
            links.append(Visit(f"{self.api}/comments?{urlencode(query)}#{video}"))

    def _document(self, comment: dict[str, Any], video: str, parent_id: str | None) -> Document:
        watch = f"https://www.youtube.com/watch?v={video}"
        text, address = comment["snippet"].get("textDisplay", ""), f"{watch}&lc={comment['id']}"
        parent = f"{watch}&lc={parent_id}" if parent_id else watch
        return Document(text, self.source, address, parent, refreshed=time.time())
