"""Quality through the public API, at the model's own thresholds. Exits 1 below any floor."""

import sys

import click

from benchmarks.robustness import robustness
from benchmarks.suites import SUITES
from biasly import BiaslyError, Detector
from biasly.lab.corpora.example import Split


@click.command(help=__doc__)
@click.option("--model", help="A model folder or hf:owner/name. The bundled model if left out.")
@click.option("--dev", is_flag=True, help="Use development splits: the ones to choose models by.")
def main(model: str | None, dev: bool) -> None:
    split: Split = "dev" if dev else "test"
    detector = Detector(model=model)
    click.echo(f"{detector.model}, {split} splits, thresholds {dict(detector.thresholds)}\n")
    click.echo("| Suite | Rows | Label | Figure | % | Floor |\n|---|---|---|---|---|---|")
    missed = []
    for suite in SUITES:
        rows = suite.rows(split)
        if not rows or suite.label not in detector.thresholds:
            continue
        figure = suite.measure(rows, list(detector.check_many(row.text for row in rows)))
        bound = "at most " if suite.figure == "flagged" else ""
        floor = "" if suite.floor is None else f"{bound}{suite.floor}"
        click.echo(
            f"| {suite.name} | {len(rows):,} | {suite.label} | {suite.figure} "
            f"| {figure:.1f} | {floor} |"
        )
        if not dev and not suite.is_met(figure):
            missed.append(suite.name)
    click.echo("\n| Trial | % |\n|---|---|")
    for name, figure in robustness(detector, split):
        click.echo(f"| {name} | {figure:.1f} |")
    if missed:
        sys.exit(f"\nFloors missed: {', '.join(missed)}")


if __name__ == "__main__":
    try:
        main()
    except BiaslyError as error:
        sys.exit(str(error))
