"""What a page holds: links, if it is a feed or sitemap; an article and comments, if HTML."""

import io
import re
import warnings
from collections.abc import Iterator

import feedparser
from scrapy.http import HtmlResponse, Response
from scrapy.utils.gz import gunzip, gzip_magic_number
from scrapy.utils.sitemap import Sitemap

from biasly.corpus.preprocess.documents import LONGEST_DOCUMENT, Document

with warnings.catch_warnings(action="ignore"):  # of SOCKS, for its own downloader
    import trafilatura

_LARGEST_LIST = 50 * 2**20
_ROOT = re.compile(rb"<(?:\w+:)?(html|urlset|sitemapindex|rss|feed|RDF)[\s>]", re.IGNORECASE)
_NAMES_PEOPLE = "|".join(
    [
        "//cite",
        "//*[@rel='author' or @itemprop='author']",
        *(
            f"//*[contains(concat(' ', @class, ' '), ' {name} ')]"
            for name in """author author-name byline comment-author comment-meta comment-metadata
            commenter fn screen-name user-name username vcard""".split()
        ),
    ]
)


def listed_links(response: Response) -> list[str] | None:
    """None unless it is a feed or a sitemap, whatever type its server gives it."""
    body = response.body
    if gzip_magic_number(response):
        body = gunzip(body, max_size=_LARGEST_LIST)
    root = _ROOT.search(body[:4096])
    if not root or root[1].lower() == b"html":
        return None
    if root[1] in (b"urlset", b"sitemapindex"):
        return [entry["loc"] for entry in Sitemap(body.lstrip())]
    # As a stream, since it would take bytes for the name of a file.
    entries = feedparser.parse(io.BytesIO(body)).entries
    return [
        link for entry in entries if (link := entry.get("feedburner_origlink", entry.get("link")))
    ]


def documents_in(page: HtmlResponse, source: str, comments_at: str | None) -> Iterator[Document]:
    """The article, then its comments, without the elements that name their authors."""
    for name in page.xpath(f"({_NAMES_PEOPLE})[not(.//h1) and count(.//p) < 2]"):
        name.drop()
    comments = []
    for comment in page.css(comments_at) if comments_at else ():
        comments.append(trafilatura.html2txt(f"<html><body>{comment.get()}</body></html>"))
        comment.drop()
    found = trafilatura.bare_extraction(
        page.selector.get(), include_comments=not comments_at, include_tables=False
    )
    if isinstance(found, trafilatura.settings.Document):
        yield Document((found.text or "")[:LONGEST_DOCUMENT], source, page.url)
        comments += ["".join(map(str, paragraph.itertext())) for paragraph in found.commentsbody]
    for number, text in enumerate(comments, start=1):
        yield Document(text[:LONGEST_DOCUMENT], source, f"{page.url}#{number}", page.url)
