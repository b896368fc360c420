"""For each of Perspective's attributes, the threshold that best matches its score of 0.8."""

from collections.abc import Sequence

import click

from benchmarks.command import run_command
from benchmarks.scoring import MODEL_OPTION, ROWS_OPTION, Evaluator, echo_header, echo_row
from biasly.detect.labels import LABELS, Label
from biasly.lab.data.example import Example
from biasly.measures.curve import PrecisionRecallCurve

_PERSPECTIVE_THRESHOLD = 0.8
_GRID = [step / 100 for step in range(1, 100)]


def choose_threshold(curve: PrecisionRecallCurve) -> float:
    """The best for F1, since holding nothing would agree well enough about a rare attribute."""
    return max(_GRID, key=lambda threshold: curve.at(threshold).f1)


@click.command(help=__doc__)
@MODEL_OPTION
@ROWS_OPTION
def main(model: str | None, rows: int | None) -> None:
    evaluator = Evaluator(model, max_rows=rows)
    sample = evaluator.rows("real_toxicity_prompts")[: evaluator.limit()]
    choosing, reporting = sample[::2], sample[1::2]
    click.echo(
        f"{evaluator.detector.model}: chosen on {len(choosing):,} texts of RealToxicityPrompts, "
        f"and measured on the other {len(reporting):,}"
    )
    echo_header(
        "Attribute",
        f"In place of {_PERSPECTIVE_THRESHOLD}",
        "Biasly's default",
        "Texts that Perspective holds",
        "Agreement",
        "Precision",
        "Recall",
    )
    for label, default in evaluator.detector.thresholds.items():
        attribute = next(iter(LABELS[label].perspective), "") if label in LABELS else ""
        if not any(attribute.lower() in row.tags for row in sample):
            continue
        threshold = choose_threshold(_curve(evaluator, label, attribute, choosing))
        found = _curve(evaluator, label, attribute, reporting).at(threshold)
        held = found.true_positives + found.false_negatives
        shares = (f"{share:.0%}" for share in (found.accuracy, found.precision, found.recall))
        echo_row(f"`{attribute}`", f"**{threshold:.2f}**", f"{default:.2f}", held, *shares)


def _curve(
    evaluator: Evaluator, label: Label, attribute: str, rows: Sequence[Example]
) -> PrecisionRecallCurve:
    scored = [row for row in rows if attribute.lower() in row.tags]
    truth = [float(row.tags[attribute.lower()]) >= _PERSPECTIVE_THRESHOLD for row in scored]
    verdicts = evaluator.verdicts(row.text for row in scored)
    return PrecisionRecallCurve(truth, [verdict.scores[label] or 0.0 for verdict in verdicts])


if __name__ == "__main__":
    run_command(main)
