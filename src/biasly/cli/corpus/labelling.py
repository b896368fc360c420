"""`biasly corpus invite`, `label`, `rank`, `label-studio`, `annotators` and `revoke`"""

import re
import signal
import sys
from pathlib import Path

import click

from biasly.cli.corpus.options import database_option, open_corpus, parse_name
from biasly.cli.corpus.output import echo, echo_table, plural, progress_bar, warn
from biasly.cli.reading import ANY_PATH
from biasly.errors import BiaslyError

_PORT = 8100
_URL = f"http://127.0.0.1:{_PORT}/"


@click.command()
@click.argument("names", nargs=-1, required=True, type=parse_name)
@click.option("--url", default=_URL, help="The address of the labelling page.")
@database_option
def invite(names: tuple[str, ...], url: str, db: str) -> None:
    """Print a new sign-in link for each of NAMES. Their earlier links stop working."""
    if not re.fullmatch(r"https?://[^\s?#]+", url):
        raise BiaslyError("--url is not an address. Give one like https://label.example/")
    with open_corpus(db) as corpus:
        from biasly.corpus.store import annotators

        for name in dict.fromkeys(names):
            echo(f"{name}\t{url.rstrip('/')}/#{annotators.invite(corpus, name)}")


@click.command()
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", default=_PORT, type=click.IntRange(0, 65535), help="0 picks a free port.")
@click.option(
    "--hold",
    default=15.0,
    type=click.FloatRange(0, 100_000, min_open=True),
    metavar="MINUTES",
    help="How long a sentence that is left open stays out of the queue.",
)
@database_option
def label(host: str, port: int, hold: float, db: str) -> None:
    """Serve the labelling page. Annotators sign in with a link from invite."""
    with open_corpus(db) as corpus:
        import uvicorn

        from biasly.corpus.labelling.app import create_app
        from biasly.pages.serving import free_port

        app, port = create_app(corpus, 60 * hold), free_port(host, port)
        url = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
        where = "" if url == _URL else f" --url {url}"
        warn(f"Serving at {url} until Ctrl-C.")
        warn(f"Each annotator needs a link from: biasly corpus invite NAME{where}")
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # a clean stop is no failure
        uvicorn.run(app, host=host, port=port, log_level="warning", ws="none", lifespan="off")


@click.command()
@click.option("--model", metavar="FOLDER", help="Another model: a folder, or hf:OWNER/NAME.")
@click.option("--shuffle", is_flag=True, help="Go back to a random order.")
@database_option
def rank(model: str | None, shuffle: bool, db: str) -> None:
    """Queue the model's least certain sentences first."""
    with open_corpus(db) as corpus, progress_bar() as bar:
        from biasly.corpus.store import priorities
        from biasly.detect.detector import Detector

        if shuffle:
            priorities.shuffle(corpus)
            echo("The queue is in a random order.")
            return
        detector, task = Detector(model=model), bar.add_task("Scoring")
        ranked = priorities.rank(
            corpus, detector, lambda done, total: bar.update(task, completed=done, total=total)
        )
    echo(f"Ranked {ranked:,} more sentences with {detector.model}. The least sure come first.")


@click.command("label-studio")
@click.option("-o", "--output", required=True, type=ANY_PATH, help="The tasks, a JSON file.")
@click.option("--size", default=500, type=click.IntRange(1, 100_000), help="How many sentences.")
@click.option("--days", default=7, type=click.IntRange(0, 365), help="Days to reserve them for.")
@database_option
def label_studio(output: Path, size: int, days: int, db: str) -> None:
    """Write tasks and a config for Label Studio."""
    from biasly.tables import check_output

    if output.suffix.lower() != ".json":
        raise BiaslyError("The tasks are JSON. For example: -o tasks.json")
    config = output.with_name(f"{output.stem}-config.xml")
    for path in (output, config):
        check_output(path, sources=[])
        if path.exists():
            raise BiaslyError(f"{path} exists, and may be a batch under way. Name another file.")
    with open_corpus(db) as corpus:
        from biasly.corpus.labelling.label_studio import write_batch

        count = write_batch(corpus, output, config, size, days)
    echo(f"Wrote {plural(count, 'sentence')} to {output}, and the labelling config to {config}.")
    echo("Have three people label each task. Then give the JSON export to: biasly corpus import")


@click.command()
@database_option
def annotators(db: str) -> None:
    """List the annotators and count their judgements."""
    with open_corpus(db) as corpus:
        from biasly.corpus.store.annotators import list_annotators

        people = list_annotators(corpus)
    rows = [[name, f"{count:,}", "yes" if has_link else "no"] for name, count, has_link in people]
    echo_table([["Annotator", "Judgements", "Has a link"], *rows])


@click.command()
@click.argument("name", type=parse_name)
@click.option("--drop-judgements", is_flag=True, help="Delete their work, for others to redo.")
@database_option
def revoke(name: str, drop_judgements: bool, db: str) -> None:
    """Disable an annotator's sign-in link."""
    with open_corpus(db) as corpus:
        from biasly.corpus.store import annotators

        dropped = annotators.revoke(corpus, name, drop_judgements=drop_judgements)
    deleted = f"Deleted {plural(dropped, 'judgement')}."
    echo(f"{name} cannot sign in. {deleted if drop_judgements else 'Their judgements are kept.'}")
