"""`biasly lab`: fetch the corpora, and train, compare and export models."""

import json
import shlex
import sys
from dataclasses import asdict
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from biasly.cli.exits import needing_extra
from biasly.cli.options import Command
from biasly.errors import BiaslyError

if TYPE_CHECKING:
    from rich.console import Console

_FILE = click.Path(dir_okay=False, path_type=Path)
_AS_JSON = click.option("--json", "as_json", is_flag=True, help="Print the metrics as JSON.")


def _pairs(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    pairs = [text.partition("=") for text in given]
    if not all(name.strip() and sign for name, sign, _ in pairs):
        if option.name == "classes":
            raise click.BadParameter("give a value and its label, as in 2=hate")
        raise click.BadParameter("give a setting and its value, as in training.epochs=5")
    values = {name.strip(): value.strip() for name, _, value in pairs}
    if option.name == "sweeps" and len(values) < len(pairs):
        raise click.BadParameter("name each setting once, with all of its values")
    return values


def _changes(command: Command) -> Command:
    data = click.option(
        "--data",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="A labelled table of your own, in place of the experiment's corpora.",
    )
    changes = click.option(
        "--set",
        "changes",
        metavar="SETTING=VALUE",
        multiple=True,
        callback=_pairs,
        help="Change a setting of the experiment, as in training.epochs=5. May be repeated.",
    )
    no_header = click.option(
        "--no-header", is_flag=True, help="The first row of --data is data, not column names."
    )
    classes = click.option(
        "--class",
        "classes",
        metavar="VALUE=LABEL",
        multiple=True,
        callback=_pairs,
        help="What a value among the labels of --data means, as in 0=none or 2=hate. Repeatable.",
    )

    @wraps(command)
    def with_settings(no_header: bool, classes: dict[str, str], **given: Any) -> None:
        if (no_header or classes) and not given["data"]:
            raise click.UsageError("--no-header and --class describe a table. Name it with --data.")
        if no_header:
            given["changes"]["corpora.own.header"] = "false"
        if classes:  # as a TOML table
            quoted = partial(json.dumps, ensure_ascii=False)
            pairs = (f"{quoted(value)}={quoted(label.lower())}" for value, label in classes.items())
            given["changes"]["corpora.own.classes"] = f"{{{','.join(pairs)}}}"
        command(**given)

    return data(no_header(classes(changes(with_settings))))


@click.group()
def lab() -> None:
    """Fetch corpora, and train, compare and export models."""


@lab.command()
@click.argument("corpora", nargs=-1)
def download(corpora: tuple[str, ...]) -> None:
    """Fetch the public corpora.

    The named CORPORA, or all of them, go into $BIASLY_CORPORA.
    They hold hate speech, slurs and threats. Their licences are in docs/corpora.md.
    """
    with needing_extra("lab"):
        from rich.progress import Progress

        from biasly.lab.config.paths import corpora_folder
        from biasly.lab.data.corpora.download import download
        from biasly.lab.data.corpora.manifest import pinned_files

    known = sorted({file.corpus for file in pinned_files()})
    if unknown := [name for name in corpora if name not in known]:
        raise BiaslyError(f'No corpus is named "{unknown[0]}". There are: {", ".join(known)}.')
    files, console = pinned_files(corpora), _console()
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Fetching", total=sum(file.size for file in files))
        fetched = download(files, corpora_folder(), lambda size: progress.advance(task, size))
    click.echo(f"{len(files)} files match their hashes in {corpora_folder()}; {fetched} are new.")


@lab.command()
@click.argument("experiment", type=_FILE)
@_changes
@_AS_JSON
def train(experiment: Path, data: Path | None, changes: dict[str, str], as_json: bool) -> None:
    """Train a model. EXPERIMENT is a TOML file. After a stop, the same command resumes."""
    with needing_extra("lab"):
        from biasly.lab.config.loading import load_experiment, parse_values

        settings = load_experiment(experiment, parse_values(changes), data)  # before a slow import

        from biasly.lab.data.user_table import NUMBERED_CLASS
        from biasly.lab.evaluate.bundled import bundled_metrics
        from biasly.lab.evaluate.table import describe
        from biasly.lab.train.loop import train

    console, classes = _console(), settings.corpora["own"].classes if data else {}
    if any(name.startswith(NUMBERED_CLASS) for name in classes.values()):
        learnt = ", ".join(f"{value} as {name}" for value, name in classes.items())
        console.print(
            f"The classes are learnt by number ({learnt}), so the model will flag nothing. "
            "To say what they mean, give each a label, as in: --class 2=hate"
        )
    metrics = train(settings, console).metrics()
    if data and "majority" in metrics:
        console.print("Scoring the held-out rows with the bundled model")
        metrics["bundled"] = bundled_metrics(settings)
    click.echo(json.dumps(metrics) if as_json else describe(metrics))
    if not as_json and settings.task not in ("mlm", "hashtags"):
        flags = [f"--set={name}={value}" for name, value in changes.items()]
        arguments = shlex.join([str(experiment), *([f"--data={data}"] if data else []), *flags])
        click.echo(f"Make a model folder with: biasly lab export {arguments} -o FOLDER")


@lab.command()
@click.argument("experiments", nargs=-1, required=True, type=_FILE)
@_changes
@click.option(
    "--seeds", type=click.IntRange(1, 100), default=1, help="Repeat with this many seeds."
)
@click.option("--folds", type=click.IntRange(2, 100), help="Cross-validate with this many folds.")
@click.option(
    "--sweep",
    "sweeps",
    metavar="SETTING=A,B",
    multiple=True,
    callback=_pairs,
    help="Try each value of a setting. With several, every combination is tried.",
)
@click.option("-o", "--output", type=_FILE, help="Also write an HTML page, with plots.")
@click.option("--text", "texts", multiple=True, help="A text for the page's heat maps.")
@_AS_JSON
def compare(
    experiments: tuple[Path, ...],
    data: Path | None,
    changes: dict[str, str],
    seeds: int,
    folds: int | None,
    sweeps: dict[str, str],
    output: Path | None,
    texts: tuple[str, ...],
    as_json: bool,
) -> None:
    """Compare experiments. Those that have no finished run are trained first."""
    from biasly.tables.output import check_output

    if output and output.suffix.lower() not in (".html", ".htm"):
        raise BiaslyError(f"The page is HTML. Name it so: -o {output.with_suffix('.html')}")
    if output:
        check_output(output, sources=[*experiments, *filter(None, [data])])
    with needing_extra("lab"):
        from biasly.lab.evaluate.grid import Entry, plan

        entries = plan(experiments, data, changes, sweeps, seeds, folds)

        from biasly.lab.evaluate.page import write_page
        from biasly.lab.evaluate.table import as_text, summarise
        from biasly.lab.train.loop import train
        from biasly.lab.train.runs import Run

    console = _console()
    runs: dict[Entry, list[Run]] = {name: [] for name in entries}
    planned = [(name, one) for name, repeats in entries.items() for one in repeats]
    for number, (name, one) in enumerate(planned, start=1):
        console.print(f"Run {number} of {len(planned)}: {name}")
        runs[name].append(train(one, console))
    lines = summarise(runs)
    click.echo(json.dumps([asdict(line) for line in lines]) if as_json else as_text(lines))
    if output:
        write_page(lines, {str(name): repeats[0] for name, repeats in runs.items()}, texts, output)
        console.print(f"Wrote {output}")


@lab.command()
@click.argument("experiment", type=_FILE)
@_changes
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The model folder to write.",
)
def export(experiment: Path, data: Path | None, changes: dict[str, str], output: Path) -> None:
    """Write a trained model's folder. Give the --data and --set that it was trained with."""
    with needing_extra("lab"):
        from biasly.lab.config.loading import load_experiment, parse_values

        settings = load_experiment(experiment, parse_values(changes), data)

        from biasly.lab.export.pipeline import export

    model_id = export(settings, output, _console())
    click.echo(f"Wrote {model_id}. Use it with: biasly check --model {shlex.quote(str(output))}")


def _console() -> "Console":
    from rich.console import Console

    return Console(file=sys.stderr, markup=False, highlight=False, log_path=False, soft_wrap=True)
