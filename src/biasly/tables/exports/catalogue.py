"""The exports that are told by their content, and the files that belong to each."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from biasly.tables.bundle import Bundle, Files
from biasly.tables.exports.bundled import BundledExport
from biasly.tables.exports.disqus import Disqus
from biasly.tables.exports.export import Export, JsonExport
from biasly.tables.exports.mastodon import Mastodon
from biasly.tables.exports.reddit import Reddit
from biasly.tables.exports.slack import SlackExport, SlackMessages
from biasly.tables.exports.telegram import Telegram
from biasly.tables.exports.whatsapp import is_chat
from biasly.tables.exports.wordpress import WordPress
from biasly.tables.exports.x_api import XPages
from biasly.tables.exports.x_archive import XArchive, XPosts
from biasly.tables.exports.youtube import YouTube
from biasly.tables.read.reader import read_start

JSON_EXPORTS: tuple[type[JsonExport], ...] = (
    Telegram,
    SlackMessages,
    XPages,
    XPosts,
    YouTube,
    Reddit,
    Mastodon,
)
BUNDLED_EXPORTS: dict[str, type[BundledExport]] = {"Slack": SlackExport, "X": XArchive}

_TELEGRAM = re.compile(r'"(?:from_id|date_unixtime|personal_information|left_chats)"|Telegram')
_TELEGRAM_MEDIA = {"chats", "files", "profile_pictures", "stickers", "stories"}
_MASTODON_FILES = {"actor.json", "bookmarks.json", "likes.json", "media_attachments"}


def xml_export(start: str) -> type[Export] | None:
    if re.search(r"<disqus[\s>]", start):
        return Disqus
    return WordPress if "<rss" in start and "wordpress.org/export/" in start else None


def find_bundles(files: Files, encoding: str) -> Iterator[tuple[PurePath, Bundle, list[PurePath]]]:
    """Each export of many files: its folder, the files to read, and its other files."""
    for platform, export in BUNDLED_EXPORTS.items():
        for root in dict.fromkeys(export.find_roots(files, encoding)):
            inside = [at.relative_to(root) for at in files if at.is_relative_to(root)]
            own = {at: files[root / at] for at in inside if export.reads(at)}
            others = [root / at for at in inside if export.others.fullmatch(at.as_posix())]
            yield root, Bundle(root.name or platform, platform, own), others


def companions(files: Files, encoding: str, *, is_zip: bool) -> Iterator[PurePath]:
    """What comes with an export of one file, such as the documents that were sent in a chat."""
    folders: set[PurePath] = set()
    for location, file in files.items():
        if location.name == "result.json" and _TELEGRAM.search(read_start(file, encoding)):
            folders.update(location.parent / name for name in _TELEGRAM_MEDIA)
        elif location.name == "outbox.json":
            folders.update(location.parent / name for name in _MASTODON_FILES)
    yield from (at for at in files if folders and not folders.isdisjoint([at, *at.parents]))
    if is_zip:
        texts = (at for at in files if at.suffix.lower() == ".txt")
        chats = {at for at in texts if is_chat(at.name, read_start(files[at], encoding))}
        yield from (location for location in files if chats and location not in chats)
