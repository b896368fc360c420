"""Comment threads and comments from YouTube's Data API: whole pages, or their items."""

from collections.abc import Iterator

from biasly.tables.exports.export import Entry, Fields, JsonExport, LeftOut, as_count, message
from biasly.tables.nested import get_nested
from biasly.tables.read.json_documents import first_object, items_of
from biasly.tables.schema import Cell, Row

_TEXTS = {"textOriginal", "textDisplay"}
_PACKAGING = {"kind", "etag", "id", "snippet"}


class YouTube(JsonExport):
    platform, recognised = "YouTube's API", "comments from YouTube's API"

    @staticmethod
    def recognises(document: Fields) -> bool:
        snippet = (first_object(document.get("items")) or document).get("snippet")
        is_comment = isinstance(snippet, dict) and snippet.keys() & {"topLevelComment", *_TEXTS}
        return bool(is_comment) or str(document.get("kind")).startswith("youtube#comment")

    def read(self, document: Fields, line: int) -> Iterator[Entry]:
        items = [document] if "snippet" in document else document.get("items")
        for number, item in items_of(items, line):
            snippet = item["snippet"]
            if not (top := snippet.get("topLevelComment")):
                yield self._comment(item, snippet.get("parentId") or item.get("id"), {}, number)
                continue
            thread = item.get("id") or top.get("id")
            yield self._comment(top, thread, snippet, number)
            missing = as_count(snippet.get("totalReplyCount"))
            for reply_line, reply in items_of(get_nested(item, ["replies", "comments"]), number):
                missing -= 1
                yield self._comment(reply, thread, snippet, reply_line)
            yield LeftOut("replies that the threads count but do not hold", max(0, missing))

    def _comment(self, comment: Fields, thread: Cell, about: Fields, line: int) -> Row:
        snippet = comment["snippet"]
        if "textOriginal" not in snippet:
            self.markup = "html"
        fields = {
            "id": comment.get("id"),
            "author": snippet.get("authorDisplayName"),
            "date": snippet.get("publishedAt"),
            "thread": thread,
            "text": snippet.get("textOriginal", snippet.get("textDisplay")),
            "video": snippet.get("videoId") or about.get("videoId"),
            "likes": snippet.get("likeCount"),
        }
        return message(line, fields | {k: comment[k] for k in comment if k not in _PACKAGING})
