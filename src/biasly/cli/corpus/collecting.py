"""`biasly corpus import`, `crawl` and `youtube`"""

import json
import re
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
    return source(keep_all(database_option(command)))


@click.command("import")
@click.argument("files", nargs=-1, required=True)
@reading_options
@_intake_options
def import_tables(
    files: tuple[str, ...], read: "ReadOptions", source: str | None, keep_all: bool, db: str
) -> None:
    """Add the texts in FILES: any tables that scan reads.

    A BiasCorp table, the extension's corrections and Mechanical Turk's results are known by their
    columns. After a stop, the same command goes on.
    """
    with needing_extra("corpus"):
        from biasly.corpus.collect.table import import_table, open_for_import
        from biasly.tables.inputs import gather

    with (
        gather(files, any_extension=bool(read.format), is_ours=partial(_is_corpus, db)) as inputs,
        _taking(db, keep_all) as intake,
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


@click.command(context_settings={"show_default": True})
@click.argument("videos", nargs=-1, required=True)
@click.option(
    "--key", required=True, envvar="YOUTUBE_API_KEY", show_envvar=True, help="A Data API key."
)
@click.option(
    "--max-pages",
    default=5000,
    type=click.IntRange(min=1),
    help="Calls to make, each for up to 100 comments and one unit of quota.",
)
@click.option("--delay", default=0.1, type=_SECONDS, help="Seconds between calls.")
@click.option("--api", default="https://www.googleapis.com/youtube/v3", help="The API's address.")
@_REFETCH
@_intake_options
def youtube(videos: tuple[str, ...], key: str, api: str, source: str | None, **limits: Any) -> None:
    """Collect the comments and replies under VIDEOS: addresses, ids, or channels' ids.

    When the quota runs out, the same command goes on the next day.
    """
    with needing_extra("corpus"):
        from biasly.corpus.collect.manners import host_of
        from biasly.corpus.collect.youtube import YouTubeSpider, first_call

    if not re.fullmatch(r"[!-~]+", key := key.strip()):
        raise BiaslyError("--key is empty, or has a space or an odd character. Copy it again.")
    if not host_of(api):
        raise BiaslyError("--api is not a web address. Leave it out to use YouTube's.")
    starts = [first_call(api, video) for video in videos]
    _run(YouTubeSpider, source or "youtube", starts, [host_of(api)], [], key=key, **limits)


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
    max_pages: int,
    delay: float,
    **attributes: Any,
) -> None:
    from biasly.corpus.collect.frontier import Frontier

    with _taking(db, keep_all) as intake, progress() as display:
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
def _taking(db: str, keep_all: bool) -> Iterator["Intake"]:
    """What was taken in is told however the command ends."""
    with opened(db, create=True) as corpus:
        from biasly.corpus.store.intake import Intake

        intake = Intake(corpus, keep_all=keep_all)
        try:
            yield intake
            corpus.settle()
            if not any(intake.tally.values()):
                say("Nothing new was found.")
        finally:
            for what, count in (+intake.tally).items():
                say(f"{what[0].upper()}{what[1:]}: {count:,}")


def _is_corpus(db: str, path: Path) -> bool:
    return path.name.startswith(Path(db).name) and "://" not in db
