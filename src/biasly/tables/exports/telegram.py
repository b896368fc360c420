"""Telegram Desktop's result.json, of one chat or of a whole account.

https://core.telegram.org/import-export
"""

from collections.abc import Iterator

from biasly.tables.exports.export import NOTICES, Entry, Fields, JsonExport, LeftOut, message
from biasly.tables.nested import get_nested
from biasly.tables.read.json_documents import first_object, is_list, items_of, loaded
from biasly.tables.read.list_search import joined

_SECTIONS = ("chats", "left_chats")


class Telegram(JsonExport):
    platform, recognised = "Telegram", "a Telegram export"

    @staticmethod
    def recognises(document: Fields) -> bool:
        chats = [first_object(get_nested(document, [key, "list"])) for key in _SECTIONS]
        return (
            any({"type", "messages"} <= chat.keys() for chat in chats)
            or any(_is_message(first_object(c.get("messages"))) for c in (document, *chats))
            or _is_message(document)
        )

    def read(self, document: Fields, line: int) -> Iterator[Entry]:
        if "text" in document:  # taken out of its chat
            yield _entry(loaded(document, self.path, line), {}, line)
        yield from self._chat(document, line)
        for key in _SECTIONS:
            for chat_line, chat in items_of(get_nested(document, [key, "list"]), line):
                yield from self._chat(chat, chat_line)
        yield from (LeftOut("stories") for _ in items_of(document.get("stories")))

    def _chat(self, chat: Fields, line: int) -> Iterator[Entry]:
        return (_entry(item, chat, n) for n, item in self.objects(chat.get("messages"), line))


def _is_message(item: Fields) -> bool:
    if not {"id", "date", "text"} <= item.keys():
        return False
    has_sender = not item.keys().isdisjoint(("from", "from_id", "actor"))
    is_typed = item.get("type") in ("message", "service") and (has_sender or is_list(item["text"]))
    return is_typed or "date_unixtime" in item or {"from", "from_id"} <= item.keys()


def _entry(item: Fields, chat: Fields, line: int) -> Entry:
    text = item.get("text")
    text = joined(text, "") if is_list(text) else text or ""
    if item.get("type") == "service" and not text:
        return LeftOut(NOTICES)
    if poll := item.get("poll"):
        text = "\n".join(filter(None, [text, poll.get("question"), joined(poll.get("answers"))]))
    fields = {
        "text": text,
        "author": item.get("from") or item.get("from_id") or item.get("actor"),
        "signature": item.get("author"),  # of a channel's post
        "thread": chat.get("name") or chat.get("type"),  # Saved Messages has no name
        "thread_id": chat.get("id"),
    }
    return message(line, fields, {key: item[key] for key in item if key != "text_entities"})
