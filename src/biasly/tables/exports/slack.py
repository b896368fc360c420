"""A Slack workspace's export: a folder for each channel, with a file of messages for each day."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePath

from biasly.tables.bundle import Bundle, Files
from biasly.tables.cells import as_text
from biasly.tables.exports.bundled import BundledExport
from biasly.tables.exports.export import (
    NOTICES,
    Entry,
    Fields,
    JsonExport,
    LeftOut,
    message,
    unescaped,
)
from biasly.tables.formats import Format
from biasly.tables.nested import get_nested, walk_texts
from biasly.tables.read.json_documents import first_object
from biasly.tables.read.json_rows import JsonReader
from biasly.tables.read.reader import Reader, read_start
from biasly.tables.schema import Cell, ReadOptions, Row
from biasly.tables.spool import InputFile

_DAY = re.compile(r"[^/]+/\d{4}-\d\d-\d\d\.json")
_USERS = re.compile(r"(org_)?users\.json")
_LISTING = re.compile(r"(channels|groups|dms|mpims|(org_)?users)\.json")
_TIMESTAMP = re.compile(r"\d{9,10}\.\d+")
# A change of topic, purpose or name is kept, since a person wrote it.
_NOTICE = re.compile(
    r"(channel|group)_(join|leave|archive|unarchive|convert_to_\w+)|bot_(add|remove)|tombstone"
    r"|(un)?pinned_item"
)
# <@U1>, <#C1|general>, <!here>, <https://example.org|Link>
_REFERENCE = re.compile(r"<((?:[@#!]|[a-z]+:)[^<>|]+)(?:\|([^<>]*))?>")
_ATTACHED_TEXTS = ("pretext", "title", "text", "value")


class SlackMessages(JsonExport):
    """One day's file, or messages from the API."""

    platform, recognised = "Slack", "Slack's messages"

    def __init__(
        self, source: Reader, channel: str | None = None, users: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(source)
        self._channel, self._users = channel, users or {}

    @staticmethod
    def recognises(document: Fields) -> bool:
        item = first_object(document.get("messages")) or document
        is_stamped = isinstance(item.get("ts"), str) and _TIMESTAMP.fullmatch(item["ts"])
        has_text = not item.keys().isdisjoint(("text", "subtype"))
        return bool(is_stamped) and has_text and item.get("type") == "message"

    def read(self, document: Fields, line: int) -> Iterator[Entry]:
        for number, item in self.objects(document.get("messages", [document]), line):
            yield from self._read_message(item, number)

    def _read_message(self, item: Fields, line: int) -> Iterator[Entry]:
        if _NOTICE.fullmatch(item.get("subtype") or ""):
            yield LeftOut(NOTICES)
        elif "ts" in item or "text" in item:
            # A record of an edit or a deletion holds the message that it is about.
            inner = (item.get(key) for key in ("message", "original", "previous_message"))
            post = item if item.get("text") else next(filter(None, inner), item)
            user = as_text(post.get("user"))
            names = self._users.get(user), get_nested(post, ["user_profile", "name"])
            fields = {
                "text": "\n".join(self._texts(post)),
                "id": item.get("ts"),
                "author": next(filter(None, [*names, post.get("username"), user]), None),
                "date": _date(item.get("ts")),
                "thread": post.get("thread_ts") or post.get("ts"),
                "channel": self._channel,
            }
            yield message(line, fields, item)

    def _texts(self, post: Fields) -> list[str]:
        """Its own text, and whatever its blocks, attachments and files add to that."""
        own = as_text(post.get("text"))
        # Rich text repeats the message's own text, in pieces.
        blocks = [b for b in post.get("blocks") or () if not own or b.get("type") != "rich_text"]
        parts = [own, *_block_texts(blocks)]
        for attachment in post.get("attachments") or ():
            holders = [attachment, *(attachment.get("fields") or ())]
            texts = [as_text(holder.get(key)) for holder in holders for key in _ATTACHED_TEXTS]
            texts += _block_texts(attachment.get("blocks") or [])
            parts += texts if any(texts) else [as_text(attachment.get("fallback"))]
        for file in post.get("files") or ():
            parts.append(as_text(get_nested(file, ["initial_comment", "comment"])))
        plain = (unescaped(_REFERENCE.sub(self._shown, part)) for part in parts)
        return list(dict.fromkeys(filter(str.strip, plain)))

    def _shown(self, reference: re.Match[str]) -> str:
        target, label = reference[1], reference[2]
        if target[0] not in "@#!":
            return label or target
        name = label or self._users.get(target[1:]) or target[1:]
        return target[0].replace("!", "@") + name.lstrip("@")


class SlackExport(BundledExport):
    format, recognised = Format.JSON, "a Slack export"
    messages, references = _DAY, _LISTING
    others = re.compile(r"([^/]+/)?[^/]+\.json|__uploads/.*|[^/]+/attachments/.*")

    def __init__(self, bundle: Bundle, options: ReadOptions) -> None:
        super().__init__(bundle, options)
        self._users = {
            user.cells["id"]: user.cells.get("name") or user.cells.get("real_name") or ""
            for _, file in bundle.matching(_USERS)
            for user in self._json(file).rows()
            if isinstance(user, Row) and isinstance(user.cells.get("id"), str)
        }

    @staticmethod
    def find_roots(files: Files, encoding: str) -> Iterator[PurePath]:
        listed = {location.parent for location in files if _LISTING.fullmatch(location.name)}
        for location, file in files.items():
            root = location.parent.parent
            is_day = _DAY.fullmatch(f"{location.parent.name}/{location.name}")
            if root in listed and is_day and '"ts"' in read_start(file, encoding):
                listed.remove(root)
                yield root

    def read(self, location: PurePath, file: InputFile) -> Iterator[Entry]:
        return SlackMessages(self._json(file), location.parent.name, self._users).entries()

    def _json(self, file: InputFile) -> JsonReader:
        return JsonReader(file, self.options, Format.JSON)


def _block_texts(blocks: list[Fields]) -> Iterator[str]:
    for block in blocks:
        pieces = sorted(found for found in walk_texts(block) if found[0][-1] == "text")
        yield ("" if block.get("type") == "rich_text" else "\n").join(text for _, text in pieces)


def _date(stamp: Cell) -> str | None:
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromtimestamp(int(float(as_text(stamp))), UTC).isoformat()
    return None
