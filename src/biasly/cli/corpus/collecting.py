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

from biasly.cli.corpus.shared import database_option, opened, plain_name, progress, say
from biasly.cli.exits import needing_extra
from biasly.cli.options import Command
from biasly.cli.reading import reading_options
from biasly.errors import BiaslyError

if TYPE_CHECKING:
    from biasly.corpus.collect.spider import FrontierSpider
    from biasly.corpus.store.intake import Intake
    from biasly.tables import ReadOptions

_API = "https://www.googleapis.com/youtube/v3"
_SECONDS = click.FloatRange(0, 3600)
_REFETCH = click.option(
    "--refetch", is_flag=True, help="Fetch the pages of earlier runs too, for newer comments."
)


def _intake_options(command: Command) -> Command:
    source = click.option(
        "--source", type=plain_name, metavar="NAME", help="What to call it in the statistics."
    )
    keep_all = click.option(
        "--keep-all", is_flag=True, help="Keep near repeats, lone words and other languages."
    )
    allow_again = click.option(
        "--allow-again", is_flag=True, help="Lift the ban on deleted texts that this run meets."
    )
    return source(keep_all(allow_again(database_option(command))))


@click.command("import")
@click.argument("files", nargs=-1, required=True)
@reading_options
@_intake_options
def import_tables(
    files: tuple[str, ...],
    read: "ReadOptions",
    source: str | None,
    keep_all: bool,
    allow_again: bool,
    db: str,
) -> None:
    """Add the texts in FILES: any tables that scan reads.

    A BiasCorp table, the extension's corrections and Label Studio's export are known by their
    columns. After a stop, the same command goes on.
    """
    with needing_extra("corpus"):
        from biasly.corpus.collect.table import import_table, open_for_import
        from biasly.tables.inputs import resolve_inputs

    with (
        resolve_inputs(
            files, any_extension=bool(read.format), exclude=partial(_is_corpus, db)
        ) as inputs,
        _taking(db, keep_all, allow_again) as intake,
        progress() as display,
    ):
        for note in inputs.notes:
            say(note, err=True)
        for path, name in inputs.names.items():
            with open_for_import(path, read) as table:
                for note in table.notes:
                    say(f"{name}: {note}", err=True)
                task = display.add_task("Importing", total=table.layout.row_count)
                import_table(intake, table, source, partial(display.advance, task))
                display.remove_task(task)


@click.command(context_settings={"show_default": True})
@click.argument("starts", nargs=-1, required=True, metavar="START...")
@click.option("--host", "hosts", multiple=True, metavar="HOST", help="Another host to allow.")
@click.option("--articles", metavar="REGEX", help="Keep text only from addresses that match.")
@click.option("--comments", metavar="CSS", help="Selects each comment's text, if they are missed.")
@click.option("--depth", type=click.IntRange(0, 100), help="Links to follow.  [default: 2]")
@click.option("--max-pages", default=500, type=click.IntRange(min=1), help="Pages to fetch.")
@click.option("--delay", default=1.0, type=_SECONDS, help="Seconds between requests to a host.")
@_REFETCH
@_intake_options
def crawl(
    starts: tuple[str, ...],
    hosts: tuple[str, ...],
    articles: str | None,
    comments: str | None,
    depth: int | None,
    source: str | None,
    **limits: Any,
) -> None:
    """Collect articles and comments from a site, obeying its robots.txt.

    START is the address of a page, feed or sitemap, or one of the ready names: foxnews, breitbart.
    The same command goes on after a stop, and later fetches what is new.
    """
    with needing_extra("corpus"):
        from biasly.corpus.collect.manners import host_of
        from biasly.corpus.collect.news import NewsSpider, checked
        from biasly.corpus.collect.sites import SITES, Site

    ready = starts[0].lower() if len(starts) == 1 else ""
    site = SITES.get(ready, Site(starts))
    try:
        pattern = re.compile(articles) if articles else site.articles
    except re.error as error:
        raise BiaslyError(f"--articles is not a regular expression: {error}.") from None
    site = replace(site, hosts=[*site.hosts, *hosts], articles=pattern, comments=comments)
    site = checked(site if depth is None else replace(site, depth=depth))
    source = source or (ready if ready in SITES else host_of(site.starts[0]))
    _run(NewsSpider, source, site.starts, site.hosts, site.rules, site=site, **limits)


def _api_options(command: Command) -> Command:
    key = click.option(
        "--key", required=True, envvar="YOUTUBE_API_KEY", show_envvar=True, help="A Data API key."
    )
    delay = click.option("--delay", default=0.1, type=_SECONDS, help="Seconds between calls.")
    return key(delay(click.option("--api", default=_API, help="The API's address.")(command)))


def _api_settings(key: str, api: str) -> dict[str, Any]:
    from biasly.corpus.collect.manners import host_of

    if not re.fullmatch(r"[!-~]+", key := key.strip()):
        raise BiaslyError("--key is empty, or has a space or an odd character. Copy it again.")
    if not host_of(api):
        raise BiaslyError("--api is not a web address. Leave it out to use YouTube's.")
    return {"key": key, "hosts": [host_of(api)]}


@click.command(context_settings={"show_default": True})
@click.argument("videos", nargs=-1, required=True)
@_api_options
@click.option(
    "--max-pages",
    default=5000,
    type=click.IntRange(min=1),
    help="Calls to make, each for up to 100 comments and one unit of quota.",
)
@_REFETCH
@_intake_options
def youtube(videos: tuple[str, ...], key: str, api: str, source: str | None, **limits: Any) -> None:
    """Collect the comments and replies under VIDEOS: addresses, ids, or channels' ids.

    When the quota runs out, the same command goes on the next day.
    """
    with needing_extra("corpus"):
        from biasly.corpus.collect.youtube import YouTubeSpider, first_call

    starts = [first_call(api, video) for video in videos]
    _run(YouTubeSpider, source or "youtube", starts, rules=[], **_api_settings(key, api), **limits)
    say(
        "YouTube allows comments to be kept for 30 days. See: biasly corpus refresh --help",
        err=True,
    )


@click.command(context_settings={"show_default": True})
@_api_options
@database_option
def refresh(key: str, delay: float, api: str, db: str) -> None:
    """Fetch stored YouTube comments again, to keep them.

    YouTube allows a comment to be kept for 30 days after it was last fetched. This renews those
    that are unchanged, and marks those that were edited or removed. Then run: biasly corpus expire
    """
    tally: Counter[str] = Counter()
    with (
        opened(db, warn_of_expiry=False) as corpus,
        _reporting(tally, "There is nothing to refresh."),
    ):
        from biasly.corpus.collect.youtube import RefreshSpider

        RefreshSpider.run(delay, corpus=corpus, api=api, tally=tally, **_api_settings(key, api))


def _run(
    spider: "type[FrontierSpider]",
    source: str,
    starts: Sequence[str],
    hosts: Sequence[str],
    rules: Sequence[object],
    *,
    refetch: bool,
    db: str,
    keep_all: bool,
    allow_again: bool,
    max_pages: int,
    delay: float,
    **attributes: Any,
) -> None:
    from biasly.corpus.collect.frontier import Frontier

    with _taking(db, keep_all, allow_again) as intake, progress() as display:
        described = json.dumps([source, keep_all, *rules])
        frontier = Frontier(intake, described, starts, max_pages, refetch=refetch)
        if frontier.fetched:
            say(f"Going on after {frontier.fetched:,} pages.", err=True)
        task = display.add_task("Fetching", total=max_pages, completed=frontier.fetched)
        told = {"tell": partial(say, err=True), "on_page": partial(display.advance, task)}
        spider.run(delay, frontier=frontier, source=source, hosts=hosts, **told, **attributes)
        if left := frontier.left():
            say(f"Stopped at --max-pages, with {left:,} waiting. Run it again for more.", err=True)


@contextmanager
def _taking(db: str, keep_all: bool, allow_again: bool) -> Iterator["Intake"]:
    with opened(db, create=True) as corpus:
        from biasly.corpus.store.intake import Intake

        intake = Intake(corpus, keep_all=keep_all, lift_bans=allow_again)
        with _reporting(intake.tally, "Nothing new was found."):
            yield intake
            corpus.settle()


@contextmanager
def _reporting(tally: Counter[str], if_empty: str) -> Iterator[None]:
    """Print the counts however the command ends."""
    try:
        yield
        if not any(tally.values()):
            say(if_empty)
    finally:
        for what, count in (+tally).items():
            say(f"{what[0].upper()}{what[1:]}: {count:,}")
        if any(what.endswith("deleted before") for what in +tally):
            say("To lift the ban on those deleted texts, add --allow-again.", err=True)


def _is_corpus(db: str, path: Path) -> bool:
    return path.name.startswith(Path(db).name) and "://" not in db
