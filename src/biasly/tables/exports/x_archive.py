"""The archive of an X account: JavaScript files that each assign one JSON array."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from os.path import commonprefix
from pathlib import Path, PurePath

from biasly.errors import BiaslyError
from biasly.tables.bundle import Bundle, Files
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
from biasly.tables.nested import get_nested
from biasly.tables.read.json_documents import loaded
from biasly.tables.read.json_rows import JsonReader
from biasly.tables.read.reader import Reader, read_start
from biasly.tables.schema import Cell, ReadOptions, Row
from biasly.tables.spool import InputFile

ASSIGNMENT = re.compile(r"\s*(?:window\.YTD|Grailbird\.data)\.[\w.]+\s*=")
_PART = r"(?:-part\d+)?\.js"
_POSTS = rf"(?:(?:deleted-|community-)?tweets?|direct-messages?(?:-group)?){_PART}"
_ACCOUNT = re.compile(r"(data/)?account\.js")
_LONG_POSTS = re.compile(rf"(data/)?note-tweet{_PART}")
_NOT_A_LETTER = re.compile(r"https?://\S+|@\w+|&\w+;|\W")
_CUT_SHORT = re.compile(r"…(?:\s+https?://\S+){0,4}\s*$")
_MATCHED_LETTERS = 40


class ScriptReader(JsonReader):
    def __init__(self, path: InputFile, options: ReadOptions) -> None:
        super().__init__(path, options, Format.JAVASCRIPT)
        if not (assignment := ASSIGNMENT.match(read_start(path, options.encoding, strict=True))):
            raise BiaslyError(
                f"{path.name} is not from an X archive, whose files begin with window.YTD.\n"
                "If it holds JSON alone, add: --format json"
            )
        self._start = assignment.end()


class LongPosts:
    """A long post is cut short among the others, and only its words lead to its whole text."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self.texts = list(texts)
        self._by_opening: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for text in self.texts:
            letters = _letters(text)
            self._by_opening[letters[:_MATCHED_LETTERS]][text] = letters

    def whole(self, shortened: str) -> str | None:
        """Of those that open alike, the one that agrees with it for longest."""
        letters = _letters(shortened)
        alike = self._by_opening.get(letters[:_MATCHED_LETTERS], {})
        shared = {text: len(commonprefix([alike[text], letters])) for text in alike}  # noqa: RUF071
        return max(shared, key=shared.__getitem__, default=None)


class XPosts(JsonExport):
    """One file of an archive, or its array saved as JSON."""

    platform, recognised = "X", "an X archive"

    def __init__(
        self, source: Reader, author: Cell = None, long_posts: LongPosts | None = None
    ) -> None:
        super().__init__(source)
        self._author, self._long_posts = author, long_posts or LongPosts()
        if isinstance(self.path, Path) and long_posts is None:
            beside = self.path.with_name("note-tweet.js")
            if beside != self.path and beside.exists():
                self.note("Long posts are cut short here. To read them whole, name the folder.")

    @staticmethod
    def recognises(document: Fields) -> bool:
        is_post = isinstance(get_nested(document, ["tweet", "full_text"]), str)
        return len(document) == 1 and (is_post or "dmConversation" in document)

    def read(self, document: Fields, line: int) -> Iterator[Entry]:
        if conversation := document.get("dmConversation"):
            for number, event in self.objects(conversation.get("messages"), line):
                yield _direct_message(event, conversation.get("conversationId"), number)
            return
        document = loaded(document, self.path, line)
        post = next(filter(None, map(document.get, ("tweet", "noteTweet", "like"))), document)
        texts = (post.get(key) for key in ("full_text", "fullText", "text"))
        text = next((text for text in texts if text is not None), _long_text(post))
        if text is None and "like" not in document:
            return
        if text and _CUT_SHORT.search(text):
            text = self._long_posts.whole(text) or text
        ids = (post.get(key) for key in ("id_str", "id", "noteTweetId", "tweetId"))
        fields = {
            "id": next(filter(None, ids), None),
            "author": get_nested(post, ["user", "screen_name"]) or self._author,
            "date": _date(post.get("created_at") or post.get("createdAt")),
            "thread": None,  # only direct messages have one
            "reply_to": post.get("in_reply_to_status_id_str") or post.get("in_reply_to_status_id"),
            "text": unescaped(text or ""),
        }
        read = {"id_str", "full_text", "fullText", "core", "created_at", "createdAt", *fields}
        yield message(line, fields | {key: post[key] for key in post if key not in read})


class XArchive(BundledExport):
    format, recognised = Format.JAVASCRIPT, "an X archive"
    messages = re.compile(rf"(data/)?{_POSTS}")
    references = re.compile(f"{_ACCOUNT.pattern}|{_LONG_POSTS.pattern}")
    others = re.compile(r"(data/)?([^/]+\.js|\w+_media/.*)|assets/.*")

    def __init__(self, bundle: Bundle, options: ReadOptions) -> None:
        super().__init__(bundle, options)
        names = (get_nested(item, ["account", "username"]) for item in self._items(_ACCOUNT))
        self._author = next(names, None)
        texts = (_long_text(item.get("noteTweet")) for item in self._items(_LONG_POSTS))
        self._long_posts = LongPosts(text for text in texts if isinstance(text, str))

    @staticmethod
    def find_roots(files: Files, encoding: str) -> Iterator[PurePath]:
        for location, file in files.items():
            if re.fullmatch(_POSTS, location.name) and ASSIGNMENT.match(read_start(file, encoding)):
                is_whole = location.parent.parent / "Your archive.html" in files
                yield location.parent.parent if is_whole else location.parent

    def read(self, location: PurePath, file: InputFile) -> Iterator[Entry]:
        return XPosts(ScriptReader(file, self.options), self._author, self._long_posts).entries()

    def entries(self) -> Iterator[Entry]:
        unmatched = dict.fromkeys(map(unescaped, self._long_posts.texts))
        for entry in super().entries():
            if unmatched and isinstance(entry, Row):
                unmatched.pop(entry.cells["text"], None)
            yield entry
        for text in unmatched:
            yield message(0, {"author": self._author, "text": text})

    def _items(self, pattern: re.Pattern[str]) -> Iterator[Fields]:
        for _, file in self._bundle.matching(pattern):
            rows = ScriptReader(file, self.options).rows()
            yield from (row.cells for row in rows if isinstance(row, Row))


def _direct_message(event: Fields, conversation: Cell, line: int) -> Entry:
    if not (sent := event.get("messageCreate") or event.get("welcomeMessageCreate")):
        return LeftOut(NOTICES)
    fields = {"id": sent.get("id"), "author": sent.get("senderId"), "date": sent.get("createdAt")}
    text = unescaped(sent.get("text") or "")
    return message(line, fields | {"thread": conversation, "reply_to": None, "text": text})


def _long_text(post: Cell) -> Cell:
    return get_nested(post, ["core", "text"]) or get_nested(post, ["noteTweetResults", "text"])


def _letters(text: str) -> str:
    """What a long post and its shortened copy share, whose handles and links can differ."""
    return _NOT_A_LETTER.sub("", text[:1000])


def _date(written: Cell) -> Cell:
    """Posts are dated like "Fri Mar 01 10:00:00 +0000 2024". Other spellings stay as they are."""
    with suppress(TypeError, ValueError):
        return datetime.strptime(written, "%a %b %d %H:%M:%S %z %Y").isoformat()
    return written
