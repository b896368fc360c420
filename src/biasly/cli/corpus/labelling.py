"""`biasly corpus invite`, `label`, `rank`, `label-studio`, `annotators` and `revoke`"""

import re
import signal
import sys
from pathlib import Path

import click

from biasly.cli.corpus.shared import (
    counted,
    database_option,
    opened,
    plain_name,
    progress,
    say,
    say_table,
)
from biasly.cli.reading import ANY_PATH
from biasly.errors import BiaslyError

_PORT = 8100


@click.command()
@click.argument("names", nargs=-1, required=True, type=plain_name)
@click.option(
    "--url",
    default=f"http://127.0.0.1:{_PORT}/",
    show_default=True,
    help="Where they will reach biasly corpus label.",
)
@database_option
def invite(names: tuple[str, ...], url: str, db: str) -> None:
    """Print a sign-in link for each of NAMES. A name's earlier link stops working."""
    if not re.fullmatch(r"https?://[^\s?#]+", url):
        raise BiaslyError("--url is not an address. Give one like https://label.example/")
    with opened(db) as corpus:
        from biasly.corpus.store import annotators

        for name in dict.fromkeys(names):
            say(f"{name}\t{url.rstrip('/')}/#{annotators.invite(corpus, name)}")


@click.command(context_settings={"show_default": True})
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", default=_PORT, type=click.IntRange(0, 65535), help="0 takes any free one.")
@click.option(
    "--hold",
    default=15.0,
    type=click.FloatRange(0, 100_000, min_open=True),
    metavar="MINUTES",
    help="After this, a sentence that someone left goes back to the queue.",
)
@database_option
def label(host: str, port: int, hold: float, db: str) -> None:
    """Serve the labelling page, for those who have a link from invite."""
    with opened(db) as corpus:
        import uvicorn

        from biasly.corpus.labelling.app import create_app
        from biasly.pages.serving import free_port

        app, port = create_app(corpus, 60 * hold), free_port(host, port)
        url = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
        where = "" if url == f"http://127.0.0.1:{_PORT}/" else f" --url {url}"
        say(f"Serving at {url} until Ctrl-C.", err=True)
        say(f"Each annotator needs a link from: biasly corpus invite NAME{where}", err=True)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # a clean stop is no failure
        uvicorn.run(app, host=host, port=port, log_level="warning", ws="none", lifespan="off")


@click.command()
@click.option("--model", metavar="FOLDER", help="Another model: a folder, or hf:OWNER/NAME.")
@click.option("--shuffle", is_flag=True, help="Go back to a random order.")
@database_option
def rank(model: str | None, shuffle: bool, db: str) -> None:
    """Put the sentences that the model is least sure of first in the queue."""
    with opened(db) as corpus, progress() as display:
        from biasly.corpus.store import priorities
        from biasly.detect.detector import Detector

        if shuffle:
            priorities.shuffle(corpus)
            say("The queue is in a random order.")
            return
        detector, task = Detector(model=model), display.add_task("Scoring")
        ranked = priorities.rank(
            corpus, detector, lambda done, total: display.update(task, completed=done, total=total)
        )
    say(f"Ranked {ranked:,} more sentences with {detector.model}. The least sure come first.")


@click.command("label-studio", context_settings={"show_default": True})
@click.option("-o", "--output", required=True, type=ANY_PATH, help="The tasks, a JSON file.")
@click.option("--size", default=500, type=click.IntRange(1, 100_000), help="Sentences in it.")
@click.option(
    "--days",
    default=7,
    type=click.IntRange(0, 365),
    help="How long your own annotators are kept off them.",
)
@database_option
def label_studio(output: Path, size: int, days: int, db: str) -> None:
    """Write a batch of tasks for Label Studio.

    The project's labelling config is written beside it.
    """
    from biasly.tables import check_output

    if output.suffix.lower() != ".json":
        raise BiaslyError("The tasks are JSON. Name them so: -o tasks.json")
    config = output.with_name(f"{output.stem}-config.xml")
    for path in (output, config):
        check_output(path, sources=[])
        if path.exists():
            raise BiaslyError(f"{path} exists, and may be a batch under way. Name another file.")
    with opened(db) as corpus:
        from biasly.corpus.labelling.label_studio import write_batch

        count = write_batch(corpus, output, config, size, days)
    say(f"Wrote {counted(count, 'sentence')} to {output}, and the labelling config to {config}.")
    say("Have three people label each task. Then give the JSON export to: biasly corpus import")


@click.command()
@database_option
def annotators(db: str) -> None:
    """List the annotators, and how much each has done."""
    with opened(db) as corpus:
        from biasly.corpus.store.annotators import roll

        rows = [[name, f"{n:,}", "yes" if has_link else "no"] for name, n, has_link in roll(corpus)]
    say_table([["Annotator", "Judgements", "Has a link"], *rows])


@click.command()
@click.argument("name", type=plain_name)
@click.option("--drop-judgements", is_flag=True, help="Delete their work, for others to redo.")
@database_option
def revoke(name: str, drop_judgements: bool, db: str) -> None:
    """Stop NAME's sign-in link from working."""
    with opened(db) as corpus:
        from biasly.corpus.store import judgements

        dropped = judgements.revoke(corpus, name, drop_judgements=drop_judgements)
    kept = (
        f"Deleted {counted(dropped, 'judgement')}"
        if drop_judgements
        else "Their judgements are kept"
    )
    say(f"{name} cannot sign in. {kept}.")
