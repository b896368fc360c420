"""Runs Scrapy over a frontier, one page at a time."""

from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection
from importlib.metadata import version
from typing import Any

from scrapy import Spider
from scrapy.crawler import CrawlerProcess

from biasly.corpus.collect.frontier import Frontier, PageResult, Visit
from biasly.corpus.collect.middlewares import StrictOffsiteMiddleware, StrictRobotsMiddleware

_MIDDLEWARES = "scrapy.downloadermiddlewares"
_SETTINGS = {
    "USER_AGENT": f"Biasly/{version('biasly')} (corpus collector)",
    "ROBOTSTXT_OBEY": True,
    "ROBOTSTXT_USER_AGENT": "Biasly",
    "COOKIES_ENABLED": False,  # with cookies, tldextract would download its list of suffixes
    "DOWNLOAD_DELAY_JITTER": 0,
    "DOWNLOAD_HANDLERS": dict.fromkeys(("data", "file", "ftp", "s3")),
    "DOWNLOAD_MAXSIZE": 50 * 2**20,  # the most that a sitemap may be
    "DOWNLOAD_TIMEOUT": 30,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DOWNLOADER_MIDDLEWARES": {
        f"{_MIDDLEWARES}.offsite.OffsiteMiddleware": None,
        f"{_MIDDLEWARES}.robotstxt.RobotsTxtMiddleware": None,
        StrictOffsiteMiddleware: 50,
        StrictRobotsMiddleware: 100,
    },
    "RETRY_HTTP_CODES": [408, 500, 502, 503, 504],  # not 429, which ends the run
    "LOG_ENABLED": False,
    # Each of these would open a port.
    "REMOTE_CONTROL_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
}


class FrontierSpider(Spider):
    """A subclass implements `visit`. Scrapy sets these attributes from the keywords of `run`."""

    frontier: Frontier
    source: str
    hosts: Collection[str]
    counts: Counter[str]
    warn: Callable[[str], None]
    on_page: Callable[[], None]
    failure: BaseException | None = None

    async def visit(self, visit: Visit) -> PageResult:
        raise NotImplementedError

    async def collect(self) -> None:
        while visit := self.frontier.next():
            self.frontier.finish(visit, await self.visit(visit))
            self.on_page()

    async def start(self) -> AsyncIterator[Any]:
        try:
            await self.collect()
        except Exception as error:  # Scrapy would log it, and end as if all were well
            self.failure = error
        return
        yield

    @classmethod
    def run(cls, delay: float, **attributes: Any) -> None:
        """This works only once in a process, since Twisted's reactor cannot restart."""
        process = CrawlerProcess(_SETTINGS | {"DOWNLOAD_DELAY": delay})
        crawler = process.create_crawler(cls)
        failures: list[Any] = []
        process.crawl(crawler, **attributes).addErrback(failures.append)
        process.start(install_signal_handlers=False)
        for failure in failures:
            failure.raiseException()
        assert isinstance(crawler.spider, FrontierSpider)
        if crawler.spider.failure:
            raise crawler.spider.failure
