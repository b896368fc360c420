"""`biasly corpus import`, `crawl`, `youtube` and `refresh`"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from biasly.cli.corpus.options import database_option, open_corpus, parse_name
from biasly.cli.corpus.output import echo, progress_bar, warn
from biasly.cli.exits import needing_extra
from biasly.cli.options import Command
from biasly.cli.reading import reading_options
from biasly.errors import BiaslyError

if TYPE_CHECKING:
    from biasly.corpus.collect.spider import FrontierSpider
    from biasly.corpus.store.ingest import Ingestor
    from biasly.tables import ReadOptions

_YOUTUBE_API = "https://www.googleapis.com/youtube/v3"
_SECONDS, _POSITIVE = click.FloatRange(0, 3600), click.IntRange(min=1)
_refetch_option = click.option("--refetch", is_flag=True, help="Also fetch earlier runs' pages.")


def _parse_language(code: str) -> str:
    if not (match := re.fullmatch(r"([a-z]{2})([-_]\w+)?", code.strip().lower())):
        raise ValueError("give a two-letter code such as es, and repeat the flag for each")
    return match[1]


def _ingest_options(command: Command) -> Command:
    for option in (
        database_option,
        click.option("--allow-again", is_flag=True, help="Lift the bans that this run meets."),
        click.option(
            "--keep-all",
            is_flag=True,
            help="Keep near duplicates, single words and other languages.",
        ),
        click.option(
            "--language",
            "languages",
            type=_parse_language,
            metavar="CODE",
            multiple=True,
            help="A language to keep in place of English, such as es. Repeatable.",
        ),
        click.option("--source", type=parse_name, metavar="NAME", help="A name for these texts."),
    ):
        command = option(command)
    return command


def _api_options(command: Command) -> Command:
    key = click.option(
        "--key", required=True, envvar="YOUTUBE_API_KEY", show_envvar=True, help="A Data API key."
    )
    delay = click.option("--delay", default=0.1, type=_SECONDS, help="Seconds between calls.")
    api = click.option("--api", default=_YOUTUBE_API, help="The API's address.")
    return key(delay(api(command)))


@click.command("import")
@click.argument("files", nargs=-1, required=True)
@reading_options
@_ingest_options
def import_tables(
    files: tuple[str, ...], read: "ReadOptions", source: str | None, db: str, **flags: Any
) -> None:
    """Add the texts or judgements in tables.

    FILES are any tables that scan reads. A BiasCorp table, the extension's corrections and Label
    Studio's export are recognised by their columns. An interrupted import continues when rerun.
    """
    with needing_extra("corpus"):
        from biasly.corpus.collect.table import import_table, open_for_import
        from biasly.tables.inputs import resolve_inputs

    def is_corpus(path: Path) -> bool:
        return path.name.startswith(Path(db).name) and "://" not in db

    with (
        resolve_inputs(files, read, exclude=is_corpus) as inputs,
        _open_ingestor(db, **flags) as ingestor,
        progress_bar() as bar,
    ):
        for note in inputs.notes:
            warn(note)
        for path, name in inputs.names.items():
            with open_for_import(path, read) as table:
                for note in table.notes:
                    warn(f"{name}: {note}")
                task = bar.add_task("Importing", total=table.layout.row_count)
                import_table(ingestor, table, source, partial(bar.advance, task))
                bar.remove_task(task)


@click.command()
@click.argument("starts", nargs=-1, required=True, metavar="START...")
@click.option("--host", "hosts", multiple=True, metavar="HOST", help="Another host to allow.")
@click.option("--articles", metavar="REGEX", help="Keep text only from addresses that match.")
@click.option("--comments", metavar="CSS", help="Select each comment's text, if they are missed.")
@click.option("--depth", type=click.IntRange(0, 100), help="Links to follow.  [default: 2]")
@click.option("--max-pages", default=500, type=_POSITIVE, help="Pages to fetch.")
@click.option("--delay", default=1.0, type=_SECONDS, help="Seconds between requests to a host.")
@_refetch_option
@_ingest_options
def crawl(
    starts: tuple[str, ...],
    hosts: tuple[str, ...],
    articles: str | None,
    comments: str | None,
    depth: int | None,
    source: str | None,
    **options: Any,
) -> None:
    """Collect articles and comments from a website.

    START is the address of a page, feed or sitemap, or a preset: foxnews or breitbart. The crawler
    obeys robots.txt. Run the same command again to continue after a stop, or to fetch what is new.
    """
    with needing_extra("corpus"):
        from biasly.corpus.collect.middlewares import host_of
        from biasly.corpus.collect.news import NewsSpider, validate_site
        from biasly.corpus.collect.sites import PRESETS, Site

    preset = starts[0].lower() if len(starts) == 1 else ""
    site = PRESETS.get(preset, Site(starts))
    try:
        pattern = re.compile(articles) if articles else site.articles
    except re.error as error:
        raise BiaslyError(f"--articles is not a regular expression: {error}.") from None
    site = replace(site, hosts=[*site.hosts, *hosts], articles=pattern, comments=comments)
    site = validate_site(site if depth is None else replace(site, depth=depth))
    source = source or (preset if preset in PRESETS else host_of(site.starts[0]))
    _run_spider(NewsSpider, source, site.starts, site.rules, hosts=site.hosts, site=site, **options)


@click.command()
@click.argument("videos", nargs=-1, required=True)
@_api_options
@click.option("--max-pages", default=5000, type=_POSITIVE, help="API calls to make.")
@_refetch_option
@_ingest_options
def youtube(
    videos: tuple[str, ...], key: str, api: str, source: str | None, **options: Any
) -> None:
    """Collect comments and replies from YouTube.

    VIDEOS are videos' addresses or ids, or channels' ids. Each call fetches up to 100 comments for
    one unit of quota. When the quota runs out, run the same command on the next day to continue.
    """
    with needing_extra("corpus"):
        from biasly.corpus.collect.youtube import YouTubeSpider, first_page_url

    options |= _api_settings(key, api)
    starts = [first_page_url(options["api"], video) for video in videos]
    _run_spider(YouTubeSpider, source or "youtube", starts, [], **options)
    warn("YouTube allows comments to be kept for 30 days. See: biasly corpus refresh --help")


@click.command()
@_api_options
@database_option
def refresh(key: str, delay: float, api: str, db: str) -> None:
    """Fetch stored YouTube comments again, to keep them.

    YouTube allows a comment to be kept for 30 days after it was last fetched. This renews those
    that are unchanged, and marks those that were edited or removed. Then run: biasly corpus expire
    """
    counts: Counter[str] = Counter()
    with open_corpus(db, check_expiry=False) as corpus, _summary(counts, "Nothing to refresh."):
        from biasly.corpus.collect.youtube_refresh import RefreshSpider

        RefreshSpider.run(delay, corpus=corpus, counts=counts, **_api_settings(key, api))


def _api_settings(key: str, api: str) -> dict[str, Any]:
    from biasly.corpus.collect.middlewares import host_of

    if not re.fullmatch(r"[!-~]+", key := key.strip()):
        raise BiaslyError("--key is empty, or has a space or an odd character. Copy it again.")
    if not host_of(api):
        raise BiaslyError("--api is not a web address. Leave it out to use YouTube's.")
    return {"key": key, "api": api.rstrip("/"), "hosts": [host_of(api)]}


def _run_spider(
    spider: "type[FrontierSpider]",
    source: str,
    starts: Sequence[str],
    rules: Sequence[object],
    *,
    max_pages: int,
    refetch: bool,
    db: str,
    keep_all: bool,
    allow_again: bool,
    languages: Sequence[str],
    **settings: Any,
) -> None:
    from biasly.corpus.collect.frontier import Frontier

    with _open_ingestor(db, keep_all, allow_again, languages) as ingestor, progress_bar() as bar:
        identity = json.dumps([source, keep_all, *rules, *sorted(languages)])
        frontier = Frontier(ingestor, identity, starts, max_pages, refetch)
        if frontier.fetched:
            warn(f"Resuming after {frontier.fetched:,} pages.")
        task = bar.add_task("Fetching", total=max_pages, completed=frontier.fetched)
        settings |= {"counts": ingestor.counts, "warn": warn, "on_page": partial(bar.advance, task)}
        spider.run(frontier=frontier, source=source, **settings)
        if waiting := frontier.count_waiting():
            warn(f"Stopped at --max-pages, with {waiting:,} waiting. Run it again for more.")


@contextmanager
def _open_ingestor(
    db: str, keep_all: bool, allow_again: bool, languages: Sequence[str]
) -> Iterator["Ingestor"]:
    with open_corpus(db, create=True) as corpus:
        from biasly.corpus.store.ingest import Ingestor
        from biasly.detect.language import UNDETERMINED

        ingestor = Ingestor(corpus, keep_all, allow_again, languages)
        with _summary(ingestor.counts, "Nothing new was found."):
            yield ingestor
            corpus.analyze()
        others = ingestor.other_languages.most_common()
        if named := [f"{code} ({count:,})" for code, count in others if code != UNDETERMINED]:
            warn(f"Most common of the languages left out: {', '.join(named[:5])}.")
            warn("To choose which to keep, give --language CODE once for each.")


@contextmanager
def _summary(counts: Counter[str], if_empty: str) -> Iterator[None]:
    """Print the counts however the command ends."""
    try:
        yield
        if not any(counts.values()):
            echo(if_empty)
    finally:
        for what, count in (+counts).items():
            echo(f"{what[0].upper()}{what[1:]}: {count:,}")
        if any(what.endswith("deleted before") for what in +counts):
            warn("To lift the ban on those deleted texts, add --allow-again.")
