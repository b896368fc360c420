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

from biasly.corpus.collect.frontier import Findings, Visit
from biasly.corpus.collect.manners import host_of
from biasly.corpus.collect.pages import documents_in, listed_links
from biasly.corpus.collect.sites import SITES, Site
from biasly.corpus.collect.spider import FrontierSpider
from biasly.corpus.preprocess.documents import Document
from biasly.errors import BiaslyError

_LONGEST_URL = 2000
_LARGEST_PAGE = 5 * 2**20
_TRACKING = ("utm_", "fbclid", "gclid", "replytocom")
_ROBOTS_TAGS = "//meta[translate(@name, 'ROBTS', 'robts')='robots']/@content"


def plain_url(url: str) -> str:
    """Without the parts that make one page look like many."""
    names = [name for name, _ in parse_qsl(urlsplit(url).query) if name.startswith(_TRACKING)]
    url = safe_url_string(url)
    return url_query_cleaner(url, names, remove=True, unique=False)


def checked(site: Site) -> Site:
    """With its addresses made plain, and all its hosts listed."""
    for start in site.starts:
        if not host_of(start) or len(start) > _LONGEST_URL:
            raise BiaslyError(
                f'"{start}" is not a web address.\nGive one that starts with https://, '
                f"or one of these names alone: {', '.join(SITES)}."
            )
    hosts = [host_of(name if "://" in name else f"https://{name}") for name in site.hosts]
    if not all(hosts):
        raise BiaslyError("--host takes a host's name, as in comments.example.org.")
    try:
        Selector(text="<p>").css(site.comments or "p")
    except SelectorError as error:
        raise BiaslyError(f"--comments is not a CSS selector: {error}.") from None
    starts = [plain_url(start) for start in site.starts]
    return replace(site, starts=starts, hosts=[*hosts, *map(host_of, starts)])


class NewsSpider(FrontierSpider):
    name = "news"
    site: Site

    async def visit(self, visit: Visit) -> Findings:
        try:
            response = await self.crawler.engine.download_async(Request(visit.url))
        except BiaslyError:
            raise
        except IgnoreRequest as refusal:
            is_robots = "robots.txt" in str(refusal)
            why = "robots.txt forbids" if is_robots else "lead off the named hosts or in circles"
            return self._passed(visit, f"pages that {why}", again=visit.depth == 0)
        except Exception:  # Scrapy's failures to download share no other class
            return self._passed(visit, "pages that failed, to be tried next time", again=True)
        if response.status == 429:
            raise BiaslyError(
                f"{host_of(visit.url)} asks for fewer requests.\n"
                "Wait, then go on from here with the same command and a longer --delay."
            )
        if response.status != 200:
            again = response.status >= 500 or visit.depth == 0
            return self._passed(visit, f"pages with status {response.status}", again=again)
        try:
            return self._read(visit, response)
        except (OSError, ValueError, EOFError):
            return self._passed(visit, "pages that are damaged", again=visit.depth == 0)

    def _read(self, visit: Visit, response: Response) -> Findings:
        if (listed := listed_links(response)) is not None:
            return Findings(links=list(self._visits(response, listed, 1)), again=True)
        if not isinstance(response, HtmlResponse) or len(response.body) > _LARGEST_PAGE:
            return self._passed(visit, "pages that are not HTML, or over 5 MB", again=False)
        tags = [
            *response.xpath(_ROBOTS_TAGS).getall(),
            *map(str, response.headers.getlist("X-Robots-Tag")),
        ]
        rules = " ".join(tags).lower().replace("none", "noindex nofollow")
        links = []
        if visit.depth < self.site.depth and "nofollow" not in rules:
            links = [
                link.url for link in LinkExtractor().extract_links(response) if not link.nofollow
            ]
        return Findings(
            self._documents(response, rules),
            list(self._visits(response, links, visit.depth + 1)),
            again=visit.depth == 0,
        )

    def _documents(self, page: HtmlResponse, rules: str) -> list[Document]:
        tally, site = self.frontier.intake.tally, self.site
        if site.articles and not site.articles.search(page.url):
            tally["pages whose address does not match --articles"] += 1
            return []
        if "noindex" in rules:
            tally["pages left out as noindex"] += 1
            return []
        if site.comments and not page.css(site.comments):
            tally["articles in which --comments matches nothing"] += 1
        return list(documents_in(page, self.source, site.comments))

    def _visits(self, page: Response, links: Iterable[str], depth: int) -> Iterator[Visit]:
        for link in links:
            try:
                url = plain_url(urljoin(page.url, link))
            except ValueError:
                continue
            if host_of(url) in self.hosts and len(url) <= _LONGEST_URL:
                yield Visit(url, depth)

    def _passed(self, visit: Visit, among: str, *, again: bool) -> Findings:
        if visit.depth == 0:
            said = f"Nothing came of {visit.url}, which is among the {among}."
            if len(self.site.starts) == 1 and self.frontier.left() == 1:
                raise BiaslyError(f"{said}\nCheck that address, or start from another.")
            self.tell(said)
        self.frontier.intake.tally[among] += 1
        return Findings(again=again)
