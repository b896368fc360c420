"""The spider for news sites."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from urllib.parse import parse_qsl, urljoin, urlsplit

from cssselect import SelectorError
from scrapy import Request, Selector
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor
from w3lib.url import safe_url_string, url_query_cleaner

from biasly.corpus.collect.extraction import extract_documents, extract_feed_links
from biasly.corpus.collect.frontier import PageResult, Visit
from biasly.corpus.collect.middlewares import host_of
from biasly.corpus.collect.sites import PRESETS, Site
from biasly.corpus.collect.spider import FrontierSpider
from biasly.corpus.preprocess.documents import Document
from biasly.errors import BiaslyError

_MAX_URL_LENGTH = 2000
_MAX_PAGE_BYTES = 5 * 2**20
_TRACKING = ("utm_", "fbclid", "gclid", "replytocom")
_ROBOTS_TAGS = "//meta[translate(@name, 'ROBTS', 'robts')='robots']/@content"


def normalise_url(url: str) -> str:
    """Remove the fragment and tracking parameters, which make one page look like many."""
    names = [name for name, _ in parse_qsl(urlsplit(url).query) if name.startswith(_TRACKING)]
    url = safe_url_string(url)
    return url_query_cleaner(url, names, remove=True, unique=False)


def validate_site(site: Site) -> Site:
    """Return the site with its URLs normalised and all of its hosts listed."""
    for start in site.starts:
        if not host_of(start) or len(start) > _MAX_URL_LENGTH:
            raise BiaslyError(
                f'"{start}" is not a web address.\nGive one that starts with https://, '
                f"or one of these names alone: {', '.join(PRESETS)}."
            )
    hosts = [host_of(name if "://" in name else f"https://{name}") for name in site.hosts]
    if not all(hosts):
        raise BiaslyError("--host takes a host's name, as in comments.example.org.")
    try:
        Selector(text="<p>").css(site.comments or "p")
    except SelectorError as error:
        raise BiaslyError(f"--comments is not a CSS selector: {error}.") from None
    starts = [normalise_url(start) for start in site.starts]
    return replace(site, starts=starts, hosts=[*hosts, *map(host_of, starts)])


class NewsSpider(FrontierSpider):
    name = "news"
    site: Site

    async def visit(self, visit: Visit) -> PageResult:
        try:
            response = await self.crawler.engine.download_async(Request(visit.url))
        except BiaslyError:
            raise
        except IgnoreRequest as error:
            is_robots = "robots.txt" in str(error)
            why = "robots.txt forbids" if is_robots else "lead off the named hosts or in circles"
            return self._skip(visit, f"pages that {why}", revisit=visit.depth == 0)
        except Exception:  # Scrapy's download errors have no common base class
            return self._skip(visit, "pages that failed, to be tried next time", revisit=True)
        if response.status == 429:
            raise BiaslyError(
                f"{host_of(visit.url)} asks for fewer requests.\n"
                "Wait, then run the same command with a longer --delay to continue."
            )
        if response.status != 200:
            revisit = response.status >= 500 or visit.depth == 0
            return self._skip(visit, f"pages with status {response.status}", revisit=revisit)
        try:
            return self._extract(visit, response)
        except (OSError, ValueError, EOFError):
            return self._skip(visit, "pages that are damaged", revisit=visit.depth == 0)

    def _extract(self, visit: Visit, response: Response) -> PageResult:
        if (listed := extract_feed_links(response)) is not None:
            return PageResult(links=list(self._visits(response, listed, 1)), revisit=True)
        if not isinstance(response, HtmlResponse) or len(response.body) > _MAX_PAGE_BYTES:
            return self._skip(visit, "pages that are not HTML, or over 5 MB", revisit=False)
        headers = map(str, response.headers.getlist("X-Robots-Tag"))
        rules = " ".join([*response.xpath(_ROBOTS_TAGS).getall(), *headers])
        rules = rules.lower().replace("none", "noindex nofollow")
        may_follow = visit.depth < self.site.depth and "nofollow" not in rules
        links = LinkExtractor().extract_links(response) if may_follow else []
        urls = (link.url for link in links if not link.nofollow)
        visits = list(self._visits(response, urls, visit.depth + 1))
        return PageResult(self._documents(response, rules), visits, revisit=visit.depth == 0)

    def _documents(self, page: HtmlResponse, rules: str) -> list[Document]:
        site = self.site
        if site.articles and not site.articles.search(page.url):
            self.counts["pages whose address does not match --articles"] += 1
            return []
        if "noindex" in rules:
            self.counts["pages left out as noindex"] += 1
            return []
        if site.comments and not page.css(site.comments):
            self.counts["articles in which --comments matches nothing"] += 1
        return list(extract_documents(page, self.source, site.comments))

    def _visits(self, page: Response, links: Iterable[str], depth: int) -> Iterator[Visit]:
        for link in links:
            try:
                url = normalise_url(urljoin(page.url, link))
            except ValueError:
                continue
            if host_of(url) in self.hosts and len(url) <= _MAX_URL_LENGTH:
                yield Visit(url, depth)

    def _skip(self, visit: Visit, reason: str, *, revisit: bool) -> PageResult:
        if visit.depth == 0:
            message = f"Nothing was collected from {visit.url}, which is among the {reason}."
            if len(self.site.starts) == 1 and self.frontier.count_waiting() == 1:
                raise BiaslyError(f"{message}\nCheck that address, or start from another.")
            self.warn(message)
        self.counts[reason] += 1
        return PageResult(revisit=revisit)
