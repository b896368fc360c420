"""Thresholds for those who come from Perspective: chosen on development rows, then tested."""

import click
import numpy as np

from benchmarks.command import run_command
from biasly import Detector
from biasly.detect.labels import Label
from biasly.lab.data.corpora import load_corpus
from biasly.lab.data.example import Example
from biasly.measures.curve import PrecisionRecallCurve

_GRID = [step / 100 for step in range(50, 101)]
# The most harmless rows that each use may hold. Unlike precision, this rate does not depend on how
# common abuse is, which differs between Civil Comments' development and test rows.
_FALSE_ALARM_RATES = {"To hold for review": 0.02, "To flag with more certainty": 0.005}


def choose_threshold(development: PrecisionRecallCurve, false_alarm_rate: float) -> float:
    allowed = (at for at in _GRID if development.at(at).false_alarm_rate <= false_alarm_rate)
    return min(allowed, default=1.0)


@click.command(help=__doc__)
@click.option("--model", help="A model folder or hf:owner/name. The bundled model if left out.")
def main(model: str | None) -> None:
    detector = Detector(model=model)
    for label, corpus in (("toxicity", "civil_comments"), ("hate", "ghc")):
        rows = load_corpus(corpus)
        development = [row for row in rows if row.split == "dev"]
        # Civil Comments' other test rows were selected for being toxic or for naming a group.
        test = [
            row for row in rows if row.split == "test" and (corpus == "ghc" or "sample" in row.tags)
        ]
        development_curve, test_curve = (
            _curve(detector, label, rows) for rows in (development, test)
        )
        chosen = {
            use: choose_threshold(development_curve, rate)
            for use, rate in _FALSE_ALARM_RATES.items()
        }
        click.echo(
            f"\n{label}: {corpus}, chosen on {len(development):,} development rows and measured on "
            f"{len(test):,} test rows, {test_curve.at(0).precision:.1%} of them positive\n\n"
            "| Use | Threshold | Held | Precision | Recall |\n|---|---|---|---|---|"
        )
        for use, threshold in {"Biasly's own": detector.thresholds[label], **chosen}.items():
            point = test_curve.at(threshold)
            held = point.true_positives + point.false_positives
            click.echo(
                f"| {use} | {threshold} | {held / len(test):.1%} ({held}) "
                f"| {point.precision:.0%} | {point.recall:.0%} |"
            )


def _curve(detector: Detector, label: Label, rows: list[Example]) -> PrecisionRecallCurve:
    verdicts = detector.check_many([row.text for row in rows])
    truth = [bool(row.has(label)) for row in rows]
    return PrecisionRecallCurve(truth, np.array([verdict.scores[label] for verdict in verdicts]))


if __name__ == "__main__":
    run_command(main)
