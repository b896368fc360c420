"""Tells, by a table's columns, that its texts are a platform's HTML or Markdown."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

Markup = Literal["html", "markdown"]


class Source(NamedTuple):
    name: str
    markup: Markup
    text_keys: tuple[str, ...]
    signatures: tuple[set[str], ...]  # the table has all the columns of one of these
    other_text_key: str = ""  # where its authors write too


_SOURCES = (
    Source(
        "Reddit's comments",
        "markdown",
        ("body", "selftext"),
        ({"subreddit"}, {"subreddit_id"}, {"link_id", "parent_id"}, {"created_utc", "author"}),
        "title",
    ),
    Source(
        "Mastodon's posts",
        "html",
        ("content",),
        ({"spoiler_text"}, {"account", "visibility"}, {"account", "uri"}, {"attributedTo"}),
        "spoiler_text",
    ),
    Source("Disqus's comments", "html", ("message",), ({"forum", "thread", "createdAt"},)),
)


def known_source(keys: Collection[str], text_field: Sequence[str]) -> Source | None:
    for source in _SOURCES:
        has_signature = any(signature.issubset(keys) for signature in source.signatures)
        if has_signature and ".".join(text_field) in source.text_keys:
            return source
    return None
