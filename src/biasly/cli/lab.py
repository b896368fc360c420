"""`biasly lab`: fetch the corpora, train a model and export it."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from biasly.cli.exits import needing_extra
from biasly.errors import BiaslyError

if TYPE_CHECKING:
    from rich.console import Console

_experiment = click.argument("experiment", type=click.Path(dir_okay=False, path_type=Path))


@click.group()
def lab() -> None:
    """Fetch the corpora, train a model and export it."""


@lab.command()
@click.argument("corpora", nargs=-1)
def download(corpora: tuple[str, ...]) -> None:
    """Fetch the named CORPORA, or all of them, into $BIASLY_CORPORA.

    They hold hate speech, slurs and threats. Their licences are in docs/corpora.md.
    """
    with needing_extra("lab"):
        from rich.progress import Progress

        from biasly.lab.corpora.download import download
        from biasly.lab.corpora.manifest import pinned_files
        from biasly.lab.places import corpora_folder

    known = sorted({file.corpus for file in pinned_files()})
    if unknown := [name for name in corpora if name not in known]:
        raise BiaslyError(f'No corpus is named "{unknown[0]}". There are: {", ".join(known)}.')
    files, console = pinned_files(corpora), _console()
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Fetching", total=sum(file.size for file in files))
        fetched = download(files, corpora_folder(), lambda size: progress.advance(task, size))
    click.echo(f"{len(files)} files match their hashes in {corpora_folder()}; {fetched} are new.")


@lab.command()
@_experiment
@click.option("--json", "as_json", is_flag=True, help="Print the run's figures as JSON.")
def train(experiment: Path, as_json: bool) -> None:
    """Train EXPERIMENT, a TOML file. After a stop, the same command goes on from a checkpoint."""
    with needing_extra("lab"):
        from biasly.lab.experiment import read_experiment

        settings = read_experiment(experiment)  # before PyTorch's slow import

        from biasly.lab.training import train

    run = train(settings, _console())
    figures = run.figures()
    if as_json:
        click.echo(json.dumps(figures))
        return
    click.echo(f"Development AUROC of the best epoch, number {figures['epoch']}:")
    for name, figure in figures["aurocs"].items():
        click.echo(f"  {name:<26}{figure:.3f}")
    click.echo(f"Make a model folder with: biasly lab export {experiment} -o FOLDER")


@lab.command()
@_experiment
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The model folder to write.",
)
def export(experiment: Path, output: Path) -> None:
    """Calibrate a trained EXPERIMENT and write it as an int8 model folder."""
    with needing_extra("lab"):
        from biasly.lab.experiment import read_experiment

        settings = read_experiment(experiment)

        from biasly.lab.export import export

    model_id = export(settings, output, _console())
    click.echo(f"Wrote {model_id}. Use it with: biasly check --model {output}")


def _console() -> "Console":
    from rich.console import Console

    return Console(file=sys.stderr, markup=False, highlight=False, log_path=False, soft_wrap=True)
