"""`biasly serve`"""

import os
import re
from functools import partial
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from biasly.cli.exits import needing_extra
from biasly.cli.options import detector_settings
from biasly.detect.detector import Detector

if TYPE_CHECKING:
    from biasly.server.app import Extension

_COUNT = click.IntRange(min=1)


class _PortOption(click.Option):
    def resolve_envvar_value(self, ctx: click.Context) -> str | None:
        """Ignore the URL that Kubernetes puts in BIASLY_PORT for a service named biasly."""
        value = super().resolve_envvar_value(ctx)
        return None if value and value.startswith(("tcp://", "udp://", "sctp://")) else value


def _with_environment_variables(command: click.Command) -> click.Command:
    for option in command.params:
        option.envvar = "BIASLY_" + option.opts[0].removeprefix("--").replace("-", "_").upper()
    return command


@_with_environment_variables
@click.command(context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option(
    "--port",
    cls=_PortOption,
    default=8000,
    type=click.IntRange(0, 65535),
    help="0 picks a free port.",
)
@click.option("--workers", default=1, type=_COUNT, help="Processes that share the threads.")
@click.option("--api-key", multiple=True, metavar="KEY", help="A key to accept. Repeatable.")
@click.option(
    "--api-key-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A file with one key on each line. A number after a key is its rate limit.",
)
@click.option("--allow-no-key", is_flag=True, help="Serve other machines without a key.")
@click.option("--rate-limit", type=_COUNT, help="Texts per minute for each key.")
@click.option("--queue-size", default=128, type=_COUNT, help="The most requests a worker holds.")
@click.option("--max-body-bytes", default=4 * 2**20, type=_COUNT, help="The largest request.")
@click.option("--max-texts", default=1000, type=_COUNT, help="The most texts in one request.")
@click.option(
    "--cors-origin",
    "cors_origins",
    multiple=True,
    metavar="ORIGIN",
    help="A site or chrome-extension://ID that may call from a browser. Repeatable.",
)
@click.option("--public-url", metavar="URL", help="The address that clients use, behind a proxy.")
@click.option(
    "--drop-unsupported",
    is_flag=True,
    help="Leave out Perspective attributes that are not scored, rather than fail the call.",
)
@click.option(
    "--max-comment-bytes", default=20_480, type=_COUNT, help="The longest Perspective comment."
)
@click.option(
    "--feedback-db",
    metavar="FILE|URL",
    help="Store the texts sent as feedback in this corpus, for labelling.",
)
@click.option(
    "--review-db",
    metavar="FILE|URL",
    help="Keep a queue of held comments here, with /v1/moderate and the page at /review.",
)
@click.option(
    "--review-days",
    default=90,
    type=click.IntRange(1, 36_500),
    help="How long the queue keeps a comment's text.",
)
@click.option("--review-webhook", metavar="URL", help="Send the queue's decisions here.")
@click.option("--quiet", is_flag=True, help="Do not log each request.")
@detector_settings
def serve(api_key: tuple[str, ...], api_key_file: Path | None, **options: Any) -> None:
    """Serve the moderation API over HTTP.

    The server also answers Perspective's and OpenAI's clients, and has a playground at /.
    Each flag is also an environment variable: --api-key is BIASLY_API_KEY, and so on.
    """
    with needing_extra("server"):
        from biasly.server.auth import ApiKeys
        from biasly.server.run import run
        from biasly.server.settings import Settings

    if options["feedback_db"]:
        with needing_extra("corpus"):
            import biasly.corpus.collect.feedback  # noqa: F401

    detector = {name: options.pop(name) for name in signature(Detector).parameters}
    keys = ApiKeys(api_key, api_key_file, options.pop("rate_limit"))
    database, days, webhook = (options.pop(f"review_{name}") for name in ("db", "days", "webhook"))
    settings = Settings(keys=keys, detector=detector, **options)
    run(settings, _review_extension(database, days, webhook))


def _review_extension(database: str | None, days: int, webhook: str | None) -> "Extension | None":
    """A server with no queue and no hook is spared the time and memory of their libraries."""
    has_secret = any(re.fullmatch(r"BIASLY_\w+_SECRET", name) for name in os.environ)
    if not (database or webhook or has_secret):
        return None
    with needing_extra("server"):
        from biasly.review.app import add_review
        from biasly.review.settings import ReviewSettings

    settings = ReviewSettings.checked(database, days, webhook, os.environ)
    for message in settings.startup_messages():
        click.echo(message, err=True)
    return partial(add_review, settings)
