"""Which pages of a site to collect, with presets for the Biasly paper's two news sources."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Site:
    starts: Sequence[str]  # pages, feeds or sitemaps
    hosts: Sequence[str] = ()  # allowed besides the hosts of `starts`
    articles: re.Pattern[str] | None = None  # matches the URLs whose text is wanted
    comments: str | None = None  # a CSS selector for each comment's text
    depth: int = 2  # links to follow from a start; a feed's links count as the first

    @property
    def rules(self) -> list[object]:
        articles = self.articles and self.articles.pattern
        return [sorted(set(self.hosts)), articles, self.comments, self.depth]


_FOX_SECTIONS = ("politics", "us", "world", "opinion", "media")

PRESETS = {
    "foxnews": Site(
        [f"https://moxie.foxnews.com/google-publisher/{name}.xml" for name in _FOX_SECTIONS[:4]],
        ["foxnews.com"],
        re.compile(rf"foxnews\.com/(?:{'|'.join(_FOX_SECTIONS)})/[\w.]+-[\w.-]+$"),
    ),
    "breitbart": Site(
        ["https://feeds.feedburner.com/breitbart", "https://www.breitbart.com/"],
        articles=re.compile(r"breitbart\.com/[\w-]+/\d{4}/\d\d/\d\d/[\w-]+/?$"),
    ),
}
