"""Quality in English through the public API, at the model's own thresholds, beside the targets."""

from collections.abc import Iterable
from random import Random

import click

from benchmarks.command import run_command
from benchmarks.explanations import explanations
from benchmarks.robustness import robustness, with_handle_and_padding
from benchmarks.scoring import (
    DEV_OPTION,
    MODEL_OPTION,
    ROWS_OPTION,
    Evaluator,
    Result,
    echo_header,
    echo_row,
)
from benchmarks.suites import FALSE_ALARM_SUITES, SUITES, severity_correlation
from biasly import Detector
from biasly.measures.metrics import calibration_error

_SHORT_CORPORA = ("hatecheck", "dynahate", "edos", "hatexplain", "fox_news_comments", "aave_pairs")
_EXIT_TEXTS = 3000


@click.command(help=__doc__)
@MODEL_OPTION
@DEV_OPTION
@ROWS_OPTION
def main(model: str | None, dev: bool, rows: int | None) -> None:
    evaluator = Evaluator(model, dev, rows)
    detector = evaluator.detector
    click.echo(
        f"{detector.model}, {evaluator.split} splits, flags on {', '.join(detector.flag_on)}"
    )
    click.echo(f"Thresholds: {dict(detector.thresholds)}")

    echo_header("Suite", "Rows", "Figure", "%", "Target", "Met")
    _echo_results(suite.measure(evaluator) for suite in SUITES)
    _echo_results([severity_correlation(evaluator)])
    echo_header("Trial", "Texts", "Figure", "%", "Target", "Met")
    _echo_results(robustness(evaluator))
    echo_header("Other false alarms", "Rows", "Figure", "%")
    for result in filter(None, (suite.measure(evaluator) for suite in FALSE_ALARM_SUITES)):
        echo_row(result.name, result.rows, result.figure, f"{result.percent:.1f}")
    click.echo(f"\n{_calibration(evaluator)}")
    click.echo(_exit_losses(evaluator))
    echo_header("Explanation", "Texts", "Precision", "Recall", "F1")
    for name, count, found in explanations(evaluator):
        figures = (f"{100 * value:.1f}" for value in (found.precision, found.recall, found.f1))
        echo_row(name, f"{count:,}", *figures)


def _echo_results(results: Iterable[Result | None]) -> None:
    for result in filter(None, results):
        met = "**no**" if result.is_missed else "yes"
        judged = (result.target, met) if result.target else ("", "")
        echo_row(result.name, result.rows, result.figure, f"{result.percent:.1f}", *judged)


def _calibration(evaluator: Evaluator) -> str:
    """The suites for AUROC are left out, since their samples are enriched with abuse."""
    truths, scores = [], []
    for suite in SUITES:
        label = suite.label or ""
        if suite.figure in ("accuracy", "macro F1") and label in evaluator.detector.thresholds:
            rows, _ = suite.sample(evaluator)
            truths += [bool(row.has(label)) for row in rows]
            verdicts = evaluator.verdicts(row.text for row in rows)
            scores += [verdict.scores[label] or 0.0 for verdict in verdicts]
    return (
        f"The expected calibration error is {calibration_error(truths, scores):.3f}, over the "
        f"{len(truths):,} rows that are scored for accuracy or macro F1."
    )


def _exit_losses(evaluator: Evaluator) -> str:
    texts = [row.text for row in evaluator.rows(*_SHORT_CORPORA)[: evaluator.limit(_EXIT_TEXTS)]]
    random = Random(0)
    texts[::3] = [with_handle_and_padding(text, random) for text in texts[::3]]
    whole = Detector(model=evaluator.model, short_cut=False).check_many(texts)
    pairs = list(zip(whole, evaluator.verdicts(texts), strict=True))
    labels = [label not in quick.labels for full, quick in pairs for label in full.labels]
    flags = [not quick.flagged for full, quick in pairs if full.flagged]
    return (
        f"On {len(texts):,} short texts, a third of them with a handle and polite padding, the "
        f"early exits lose {sum(labels)} of the whole model's {len(labels):,} labels, and "
        f"{sum(flags)} of its {len(flags):,} flags."
    )


if __name__ == "__main__":
    run_command(main)
