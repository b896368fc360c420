"""Disqus's XML export: its threads, and then its posts, whose messages are HTML."""

from collections.abc import Iterator

from biasly.tables.exports.export import Entry, Export, message
from biasly.tables.read.xml_stream import read_elements

_POST = "disqus/post"
_MAX_TITLES = 100_000  # a large site's further threads are known by their ids alone


class Disqus(Export):
    recognised, markup = "a Disqus export", "html"

    def entries(self) -> Iterator[Entry]:
        titles: dict[str | None, str | None] = {}
        found: dict[str, str | None] = {}
        for element in read_elements(self.path, self.options.encoding, whole=f"{_POST}/message"):
            own_id = element.attributes.get("id")
            if element.path.count("/") > 1:
                name = element.path.split("/", 2)[2]
                is_reference = name in ("thread", "parent")
                found[name] = (own_id if is_reference else None) or element.text
                continue
            if element.path == "disqus/thread" and len(titles) < _MAX_TITLES:
                titles[own_id] = found.get("title")
            elif element.path == _POST:
                fields = {
                    "id": own_id or found.get("id"),
                    "author": found.get("author/name") or found.get("author/username"),
                    "date": found.get("createdAt"),
                    "thread": found.get("thread"),
                    "thread_title": titles.get(found.get("thread")),
                    "reply_to": found.get("parent"),
                    "text": found.get("message") or "",
                    "deleted": found.get("isDeleted"),
                    "spam": found.get("isSpam"),
                }
                yield message(element.line, fields)
            found = {}
