"""Extracts links from feeds and sitemaps, and articles and comments from HTML pages."""

import io
import re
import warnings
from collections.abc import Iterator

import feedparser
from scrapy.http import HtmlResponse, Response
from scrapy.utils.gz import gunzip, gzip_magic_number
from scrapy.utils.sitemap import Sitemap

from biasly.corpus.preprocess.documents import MAX_DOCUMENT_LENGTH, Document

with warnings.catch_warnings(
    action="ignore"
):  # it warns about SOCKS, which only its downloader uses
    import trafilatura

_MAX_SITEMAP_BYTES = 50 * 2**20
_ROOT = re.compile(rb"<(?:\w+:)?(html|urlset|sitemapindex|rss|feed|RDF)[\s>]", re.IGNORECASE)
_AUTHOR_XPATH = "|".join(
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


def extract_feed_links(response: Response) -> list[str] | None:
    """Return None unless the body is a feed or a sitemap, whatever its Content-Type says."""
    body = response.body
    if gzip_magic_number(response):
        body = gunzip(body, max_size=_MAX_SITEMAP_BYTES)
    root = _ROOT.search(body[:4096])
    if not root or root[1].lower() == b"html":
        return None
    if root[1] in (b"urlset", b"sitemapindex"):
        return [entry["loc"] for entry in Sitemap(body.lstrip())]
    # feedparser gets a stream, since it would treat bytes as a file name.
    entries = feedparser.parse(io.BytesIO(body)).entries
    return [
        link for entry in entries if (link := entry.get("feedburner_origlink", entry.get("link")))
    ]


def extract_documents(page: HtmlResponse, source: str, selector: str | None) -> Iterator[Document]:
    """Yield the article and then its comments, without the elements that name their authors."""
    for name in page.xpath(f"({_AUTHOR_XPATH})[not(.//h1) and count(.//p) < 2]"):
        name.drop()
    comments = []
    for comment in page.css(selector) if selector else ():
        comments.append(trafilatura.html2txt(f"<html><body>{comment.get()}</body></html>"))
        comment.drop()
    article = trafilatura.bare_extraction(
        page.selector.get(), include_comments=not selector, include_tables=False
    )
    if isinstance(article, trafilatura.settings.Document):
        yield Document((article.text or "")[:MAX_DOCUMENT_LENGTH], source, page.url)
        comments += ["".join(map(str, paragraph.itertext())) for paragraph in article.commentsbody]
    for number, text in enumerate(comments, start=1):
        yield Document(text[:MAX_DOCUMENT_LENGTH], source, f"{page.url}#{number}", page.url)
