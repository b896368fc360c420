"""Mastodon's outbox.json, which is ActivityPub, and a status's context from its API.

A list of statuses is a plain table, whose HTML `tables.markup` recognises.
"""

from collections.abc import Iterator
from html import escape

from biasly.tables.exports.export import Entry, Fields, JsonExport, LeftOut, message
from biasly.tables.nested import get_nested
from biasly.tables.schema import Cell, Row

_CONTEXT = ("ancestors", "descendants")


class Mastodon(JsonExport):
    platform, recognised, markup = "Mastodon", "Mastodon's posts", "html"

    @staticmethod
    def recognises(document: Fields) -> bool:
        return "orderedItems" in document or document.keys() == {*_CONTEXT}

    def read(self, document: Fields, line: int) -> Iterator[Entry]:
        for number, activity in self.objects(document.get("orderedItems"), line):
            post = activity.get("object", activity)
            if activity.get("type") == "Announce" or not isinstance(post, dict):
                yield LeftOut("boosts, which hold only a link")
                continue
            fields = {
                "id": post.get("id"),
                "author": post.get("attributedTo") or activity.get("actor"),
                "date": post.get("published") or activity.get("published"),
                "thread": post.get("conversation") or post.get("context"),
                "reply_to": post.get("inReplyTo"),
            }
            yield _post(number, fields, post.get("summary"), post.get("content"))
        for key in _CONTEXT:
            for number, status in self.objects(document.get(key), line):
                fields = {
                    "id": status.get("id"),
                    "author": get_nested(status, ["account", "acct"]),
                    "date": status.get("created_at"),
                    "reply_to": status.get("in_reply_to_id"),
                }
                yield _post(number, fields, status.get("spoiler_text"), status.get("content"))


def _post(line: int, fields: Fields, warning: Cell, content: Cell) -> Row:
    """The content warning is the author's words too."""
    above = f"<p>{escape(warning, quote=False)}</p>" if warning else ""
    return message(line, fields | {"text": above + (content or "")})
