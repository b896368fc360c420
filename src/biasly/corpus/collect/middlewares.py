"""Scrapy middlewares that keep a crawl to its hosts, and obey robots.txt in full."""

from urllib.parse import urlsplit

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.offsite import OffsiteMiddleware
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.robotstxt import RobotParser

from biasly.errors import BiaslyError


def host_of(url: str) -> str:
    """The host without "www." and with any unusual port. It is empty unless the URL is HTTP(S)."""
    try:
        parts = urlsplit(url)
        host, port = (parts.hostname or "").removeprefix("www."), parts.port
    except ValueError:
        return ""
    if parts.scheme not in ("http", "https") or not host:
        return ""
    return host if port in (None, 80, 443) else f"{host}:{port}"


class StrictOffsiteMiddleware(OffsiteMiddleware):
    """Checks redirects too. Scrapy's own would let in every subdomain and port of a host."""

    def should_follow(self, request: Request, spider: Spider) -> bool:
        return host_of(request.url) in spider.hosts  # type: ignore[attr-defined]


class StrictRobotsMiddleware(RobotsTxtMiddleware):
    """Adds Crawl-delay, and RFC 9309's rule that an unreadable robots.txt forbids everything."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._failures: dict[str, str] = {}
        crawler.signals.connect(self._apply_crawl_delay, signals.robots_parsed)

    def process_response(self, request: Request, response: Response) -> Response:
        if request.meta.get("dont_obey_robotstxt") and (
            response.status >= 500 or response.status == 429
        ):
            self._failures[host_of(request.url)] = f"status {response.status}"
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if request.meta.get("dont_obey_robotstxt") and not isinstance(exception, IgnoreRequest):
            self._failures[host_of(request.url)] = str(exception).rstrip(".")

    def process_request_2(self, rp: RobotParser | None, request: Request) -> None:
        if cause := self._failures.get(host := host_of(request.url)):
            raise BiaslyError(
                f"The robots.txt of {host} cannot be read ({cause}), so it is not crawled.\n"
                "Check the address and the network. Run the same command again to continue."
            )
        super().process_request_2(rp, request)

    def _apply_crawl_delay(self, robotparser: RobotParser, request: Request) -> None:
        downloader = self.crawler.engine.downloader
        delay = robotparser.crawl_delay(self.crawler.settings["ROBOTSTXT_USER_AGENT"]) or 0
        key = downloader.get_slot_key(request)
        if delay > self.crawler.settings.getfloat("DOWNLOAD_DELAY"):
            downloader.per_slot_settings[key] = {"delay": delay}
            downloader.slots[key].delay = delay
