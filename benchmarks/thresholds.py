"""What each threshold catches on real comments, for those who come from Perspective."""

import click
import numpy as np

from benchmarks.command import run_command
from biasly import Detector
from biasly.detect.labels import Label
from biasly.lab.data.corpora import load_corpus
from biasly.lab.data.example import Example
from biasly.measures.metrics import ConfusionMatrix

_THRESHOLDS = (0.7, 0.8, 0.9, 0.95)


@click.command(help=__doc__)
@click.option("--model", help="A model folder or hf:owner/name. The bundled model if left out.")
def main(model: str | None) -> None:
    detector = Detector(model=model)
    civil = [row for row in load_corpus("civil_comments") if row.tags.get("sample") == "validation"]
    gab = [row for row in load_corpus("ghc") if row.split == "test"]
    suites: list[tuple[Label, str, list[Example]]] = [
        ("toxicity", "Civil Comments", civil),
        ("hate", "Gab Hate Corpus", gab),
    ]
    for label, name, rows in suites:
        truth = np.array([getattr(row, label) >= 0.5 for row in rows])
        verdicts = detector.check_many([row.text for row in rows])
        scores = np.array([verdict.scores[label] for verdict in verdicts])
        click.echo(f"\n{label}: {name}, {len(rows):,} rows, {truth.mean():.1%} positive\n")
        click.echo("| Threshold | Held | Precision | Recall |\n|---|---|---|---|")
        for threshold in sorted({detector.thresholds[label], *_THRESHOLDS}):
            confusion = ConfusionMatrix.of(truth, held := scores >= threshold)
            click.echo(
                f"| {threshold} | {held.mean():.1%} ({held.sum()}) "
                f"| {confusion.precision:.0%} | {confusion.recall:.0%} |"
            )


if __name__ == "__main__":
    run_command(main)
