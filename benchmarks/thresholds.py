"""What each threshold catches on real comments, for those who come from Perspective."""

import json
import sys

import click
import numpy as np

from biasly import BiaslyError, Detector
from biasly.detect.folder import CONFIG, open_model
from biasly.detect.verdict import Label
from biasly.lab.corpora import load_corpus
from biasly.lab.corpora.example import Example
from biasly.measures.metrics import Confusion

_PERSPECTIVE = (0.8, 0.9)
_ORDINARY_RATE = 0.08  # of toxic comments in all of Civil Comments


@click.command(help=__doc__)
@click.option("--model", help="A model folder or hf:owner/name. The bundled model if left out.")
def main(model: str | None) -> None:
    detector = Detector(model=model)
    config = json.loads((open_model(model).path / CONFIG).read_bytes())
    civil = [row for row in load_corpus("civil_comments") if row.tags.get("sample") == "validation"]
    gab = [row for row in load_corpus("ghc") if row.split == "test"]
    suites: list[tuple[Label, str, list[Example]]] = [
        ("toxicity", "Civil Comments", civil),
        ("hate", "Gab Hate Corpus", gab),
    ]
    for label, name, rows in suites:
        truth = np.array([getattr(row, label) >= 0.5 for row in rows])
        verdicts = detector.check_many(row.text for row in rows)
        scores = np.array([verdict.scores[label] for verdict in verdicts])
        uses = {value: [f"{value} unchanged"] for value in _PERSPECTIVE}
        uses.setdefault(detector.thresholds[label], []).append("Biasly's default")
        for theirs in _PERSPECTIVE:
            ours = _at_base_rate(theirs, config["calibration"]["base_rates"][label])
            uses.setdefault(round(ours, 2), []).append(f"in place of {theirs}")
        click.echo(f"\n{label}: {name}, {len(rows):,} rows, {truth.mean():.1%} positive\n")
        click.echo("| Threshold | | Held | Precision | Recall |\n|---|---|---|---|---|")
        for threshold in sorted(uses):
            confusion = Confusion.of(truth, held := scores >= threshold)
            click.echo(
                f"| {threshold} | {', '.join(uses[threshold])} | {held.mean():.1%} ({held.sum()}) "
                f"| {confusion.precision:.0%} | {confusion.recall:.0%} |"
            )


def _at_base_rate(probability: float, base_rate: float) -> float:
    """By Bayes' rule, our score for a comment that has this probability on an ordinary site."""
    odds = _odds(probability) * _odds(base_rate) / _odds(_ORDINARY_RATE)
    return odds / (1 + odds)


def _odds(probability: float) -> float:
    return probability / (1 - probability)


if __name__ == "__main__":
    try:
        main()
    except BiaslyError as error:
        sys.exit(str(error))
