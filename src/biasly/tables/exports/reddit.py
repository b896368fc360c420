"""Reddit's listings, with their trees of replies, and dumps of submissions.

A dump of comments is a plain table, whose Markdown `tables.markup` recognises.
"""

from collections.abc import Iterator
from datetime import UTC, datetime

from biasly.tables.cells import as_text
from biasly.tables.exports.export import Entry, Fields, JsonExport, LeftOut, as_count, message
from biasly.tables.nested import get_nested
from biasly.tables.read.json_documents import items_of, loaded
from biasly.tables.schema import Row
from biasly.tables.text_column import header_matches

_REPEATS = {"replies", "body", "body_html", "selftext", "selftext_html"}


class Reddit(JsonExport):
    platform, recognised, markup = "Reddit", "Reddit's posts and comments", "markdown"

    @staticmethod
    def recognises(document: Fields) -> bool:
        is_thing = document.get("kind") in ("Listing", "t1", "t3") and "data" in document
        is_submission = {"title", "selftext"} <= document.keys()
        return is_thing or (is_submission and not any(header_matches(k, None) for k in document))

    def read(self, document: Fields, line: int) -> Iterator[Entry]:
        kind = document.get("kind")
        data = document["data"] if kind else document
        if kind == "more":
            amount = as_count(data.get("count")) or 1
            yield LeftOut('comments behind "load more", which the file does not hold', amount)
        elif "body" in data or "title" in data:
            yield self._post(data, line)
        replies = data.get("children") if kind == "Listing" else None
        replies = replies or get_nested(data.get("replies"), ["data", "children"])
        for number, reply in items_of(replies, line):
            yield from self.read(reply, number)

    def _post(self, data: Fields, line: int) -> Row:
        texts = [data["body"]] if "body" in data else [data["title"], data.get("selftext")]
        seconds = as_count(data.get("created_utc"))
        fields = {
            "id": data.get("id"),
            "author": data.get("author"),
            "date": datetime.fromtimestamp(seconds, UTC).isoformat() if seconds else None,
            "thread": as_text(data.get("link_id")).removeprefix("t3_") or data.get("id"),
            "text": "\n\n".join(filter(None, texts)),
        }
        own = {key: loaded(data[key], self.path, line) for key in data if key not in _REPEATS}
        return message(line, fields | {key: own[key] for key in own if key not in fields})
