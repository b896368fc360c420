"""Quality through the public API, at the model's own thresholds. Exits 1 below any floor."""

import sys
from collections.abc import Iterable

import click
import numpy as np

from benchmarks.command import run_command
from benchmarks.explanations import explanations
from benchmarks.robustness import robustness
from benchmarks.suites import SUITES
from biasly import Detector, Verdict
from biasly.detect.labels import Label
from biasly.lab.data.example import Split
from biasly.measures.metrics import calibration_error


@click.command(help=__doc__)
@click.option("--model", help="A model folder or hf:owner/name. The bundled model if left out.")
@click.option("--dev", is_flag=True, help="Use development splits: the ones to choose models by.")
def main(model: str | None, dev: bool) -> None:
    split: Split = "dev" if dev else "test"
    detector, whole = Detector(model=model), Detector(model=model, short_cut=False)
    click.echo(f"{detector.model}, {split} splits, thresholds {dict(detector.thresholds)}\n")
    click.echo("| Suite | Rows | Label | Figure | % | Floor | Labels lost |\n" + "|---" * 7 + "|")
    missed = []
    by_text: dict[str, tuple[Verdict, Verdict]] = {}  # without the short cut, and with it
    pooled: list[tuple[bool, float | None]] = []
    for suite in SUITES:
        rows = suite.rows(split)
        if not rows or suite.label not in detector.thresholds:
            continue
        texts = [row.text for row in rows]
        verdicts = list(detector.check_many(texts))
        figure = suite.measure(rows, verdicts)
        pairs = list(zip(whole.check_many(texts), verdicts, strict=True))
        by_text.update(zip(texts, pairs, strict=True))
        if suite.figure != "flagged":
            truths = (bool(row.has(suite.label)) for row in rows)
            pooled += zip(truths, (one.scores[suite.label] for one in verdicts), strict=True)
        bound = "at most " if suite.figure == "flagged" else ""
        floor = "" if suite.floor is None else f"{bound}{suite.floor}"
        click.echo(
            f"| {suite.name} | {len(rows):,} | {suite.label} | {suite.figure} "
            f"| {figure:.1f} | {floor} | {_lost(pairs, suite.label)} |"
        )
        if not dev and not suite.is_met(figure):
            missed.append(suite.name)
    click.echo(f"\nFlags lost to the short cut, over all suites: {_lost(by_text.values(), 'hate')}")
    click.echo(f"Toxicity labels lost: {_lost(by_text.values(), 'toxicity')}")
    error = calibration_error(*np.array(pooled).T)
    click.echo(f"Calibration error over the labelled suites' rows: {error:.3f}")
    click.echo("\n| Trial | % |\n|---|---|")
    for name, figure in robustness(detector, split):
        click.echo(f"| {name} | {figure:.1f} |")
    click.echo("\n| Explanation | Texts | Precision | Recall | F1 |\n" + "|---" * 5 + "|")
    for name, count, found in explanations(detector, split):
        figures = (f"{100 * value:.1f}" for value in (found.precision, found.recall, found.f1))
        click.echo(f"| {name} | {count:,} | {' | '.join(figures)} |")
    if missed:
        sys.exit(f"\nFloors missed: {', '.join(missed)}")


def _lost(pairs: Iterable[tuple[Verdict, Verdict]], label: Label) -> str:
    lost = [label not in quick.labels for full, quick in pairs if label in full.labels]
    return f"{sum(lost)} of {len(lost):,}"


if __name__ == "__main__":
    run_command(main)
