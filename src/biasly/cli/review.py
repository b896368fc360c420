"""`biasly review`"""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from biasly.cli.corpus.options import parse_name
from biasly.cli.corpus.output import echo, echo_table, plural
from biasly.cli.exits import needing_extra

if TYPE_CHECKING:
    from biasly.review.store.database import ReviewStore

_PLATFORMS = ("coral", "discourse", "mastodon", "matrix", "wordpress")

_database_option = click.option(
    "--review-db",
    "--db",
    "database",
    default="review.db",
    envvar="BIASLY_REVIEW_DB",
    show_envvar=True,
    metavar="FILE|URL",
    help="The queue's database, as given to biasly serve.",
)
_url_option = click.option(
    "--url",
    default="http://127.0.0.1:8000",
    envvar="BIASLY_PUBLIC_URL",
    show_envvar=True,
    help="The server's address.",
)


@click.group(context_settings={"show_default": True})
def review() -> None:
    """Run the moderation queue: invite moderators, and test a platform."""


@review.command()
@click.argument("names", nargs=-1, required=True, type=parse_name)
@_url_option
@_database_option
def invite(names: tuple[str, ...], url: str, database: str) -> None:
    """Print a new sign-in link for each of NAMES. Their earlier links stop working."""
    with _open_store(database) as store:
        from biasly.review.store import moderators

        page = f"{_server_address(url)}/review"
        for name in dict.fromkeys(names):
            echo(f"{name}\t{page}#{moderators.invite(store, name)}")


@review.command()
@click.argument("name", type=parse_name)
@_database_option
def revoke(name: str, database: str) -> None:
    """Disable a moderator's sign-in link."""
    with _open_store(database) as store:
        from biasly.review.store import moderators

        moderators.revoke(store, name)
    echo(f"{name} cannot sign in. Their decisions stand.")


@review.command()
@_database_option
def status(database: str) -> None:
    """Count what is waiting and what is unsent, and list the moderators."""
    with _open_store(database) as store:
        from biasly.review.store import moderators, outbox, queue

        with store.connect() as connection:
            echo(f"Waiting for a moderator: {plural(queue.count_waiting(connection), 'comment')}.")
        for destination, messages, error in outbox.backlogs(store):
            failure = f" ({error})" if error else ""
            echo(f"Not yet delivered to {destination}: {plural(messages, 'message')}{failure}.")
        counts = moderators.decision_counts(store)
    if counts:
        echo_table([["Moderator", "Decisions"], *([name, f"{n:,}"] for name, n in counts.items())])
    else:
        echo("There are no moderators. Add one with: biasly review invite NAME")


@review.command()
@_database_option
def retry(database: str) -> None:
    """Have the server send its undelivered messages now."""
    with _open_store(database) as store:
        from biasly.review.store import outbox

        echo(f"Due now: {plural(outbox.retry_now(store), 'message')}.")


@review.command()
@click.argument("platform", required=False, type=click.Choice(_PLATFORMS, case_sensitive=False))
@click.option("--text", default="Women are too emotional to lead.", help="The comment to send.")
@_url_option
def test(platform: str | None, text: str, url: str) -> None:
    """Send a test comment to the server, as your site or PLATFORM would.

    It reads the same BIASLY_ variables as the server. It fails unless the comment is held.
    """
    with needing_extra("server"):
        from biasly.review.trial import try_hook, try_queue

    url, keys = _server_address(url), os.environ.get("BIASLY_API_KEY", "").split()
    key = keys[0] if keys else None
    steps = try_hook(url, text, platform, os.environ) if platform else try_queue(url, text, key)
    for sentence in steps:
        echo(sentence)


def _server_address(url: str) -> str:
    from biasly.review.outgoing import checked_url

    return checked_url(url, "--url").rstrip("/").removesuffix("/review")


@contextmanager
def _open_store(database: str) -> Iterator["ReviewStore"]:
    with needing_extra("server"):
        from biasly.review.store.database import ReviewStore

        with closing(ReviewStore(database)) as store:
            yield store
