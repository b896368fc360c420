"""What 300 labels gain on a corpus that the model never saw, and what they cost on HateCheck."""

import csv
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.command import run_command
from benchmarks.scoring import (
    MODEL_OPTION,
    ROWS_OPTION,
    Target,
    at_most,
    cached_corpus,
    echo_header,
    echo_row,
)
from biasly import Detector
from biasly.adapt.features import Booleans, Floats
from biasly.adapt.learning import Outcome, learn
from biasly.adapt.rows import LabelledTexts, Rows, RowScorer, prepare_rows
from biasly.measures.metrics import ConfusionMatrix, auroc
from biasly.scan.scorer import Scorer

_LABEL, _LABELS_GIVEN, _TIMED_ROWS, _DEV_ROWS, _SPEED_ROWS = "hate", 300, 1000, 1000, 200
_MAX_SECONDS = 120

Pairs = Sequence[tuple[str, bool]]


@click.command(help=__doc__)
@MODEL_OPTION
@ROWS_OPTION
@click.option("--dev", is_flag=True, help="Use the corpora that chose the settings, and no others.")
@click.option("--draws", type=click.IntRange(min=1), default=8, help="How many sets of labels.")
def main(model: str | None, rows: int | None, dev: bool, draws: int) -> None:
    scorer = Scorer(model=model)
    if dev:
        for corpus in ("uli", "stormfront"):
            _report(corpus, _pairs(corpus, "train")[: rows or _DEV_ROWS], [], scorer, draws)
        return
    pairs = _pairs("fox_news_comments", "test")[:rows]
    _report("fox_news_comments", pairs, _pairs("hatecheck", "test")[:rows], scorer, draws)
    _time_command(pairs[:_TIMED_ROWS], scorer)


def _pairs(corpus: str, split: str) -> list[tuple[str, bool]]:
    label = "sexism" if corpus == "uli" else _LABEL  # it was asked about no other hate
    rows = [row for row in cached_corpus(corpus) if row.split == split and label in row.labels]
    Random(0).shuffle(rows)
    return [(row.text, bool(row.has(label))) for row in rows]


def _report(corpus: str, pairs: Pairs, hatecheck: Pairs, scorer: Scorer, draws: int) -> None:
    """Each text is read once, and every draw is fitted and judged on those readings."""
    rows = prepare_rows(LabelledTexts(_LABEL, pairs), scorer, lambda results, _: results)
    trials = _trials(rows, draws)
    figures = np.array([_judge(*one, "macro_f1") for one in trials])
    real = sum(outcome.is_real_gain for outcome, _ in trials)
    methods = Counter(outcome.chosen for outcome, _ in trials)
    click.echo(
        f"\n{scorer.folder.id} on {corpus}: {draws} draws from {len(rows.truths):,} texts, each "
        f"judged on the rest. Chosen: {dict(methods)}. Called a real gain: {real}."
    )
    echo_header("Figure", "Before", "Threshold alone", "After", "Change", "Range", "Target", "Met")
    for at, (name, target) in enumerate((("Macro F1", Target(5)), ("AUROC", Target(1)))):
        _echo_change(name, figures[:, :, at], target)
    if hatecheck:
        texts, truths = zip(*hatecheck, strict=True)
        scored = RowScorer(scorer, _LABEL, lambda results, _: results).score(texts)
        unseen = replace(rows, scored=scored, truths=np.array(truths))
        figures = np.array([_judge(outcome, unseen, "accuracy") for outcome, _ in trials])
        _echo_change("HateCheck AUROC", figures[:, :, 1], Target(-2))
        _echo_change("HateCheck accuracy", figures[:, :, 0], None)
    queue = replace(_subset(rows, rows.scored.has_label), only_flagged=True)
    if min(queue.truths.sum(), (~queue.truths).sum()) >= 40:
        trials = _trials(queue, draws)
        for metric in ("precision", "recall"):
            figures = np.array([_judge(*one, metric) for one in trials])
            _echo_change(f"Flagged texts alone: {metric}", figures[:, :, 0], None)


def _trials(rows: Rows, draws: int) -> list[tuple[Outcome, Rows]]:
    """What each draw learns, and the rows that repeat none of its own."""
    trials, count = [], len(rows.truths)
    for seed in range(draws):
        drawn = np.random.default_rng(seed).permutation(count) < min(_LABELS_GIVEN, count // 2)
        unseen = ~np.isin(rows.groups, rows.groups[drawn])
        trials.append((learn(_subset(rows, drawn)), _subset(rows, unseen)))
    return trials


def _subset(rows: Rows, chosen: Booleans) -> Rows:
    truths, groups = rows.truths[chosen], rows.groups[chosen]
    return replace(rows, scored=rows.scored.take(chosen), truths=truths, groups=groups)


def _judge(outcome: Outcome, rows: Rows, metric: str) -> list[tuple[float, float]]:
    """The metric and the AUROC: before, with a threshold alone, and with what was chosen."""

    def figures(scores: Floats, has_label: Booleans) -> tuple[float, float]:
        matrix = ConfusionMatrix.of(rows.truths, has_label)
        return getattr(matrix, metric), auroc(rows.truths, scores)

    adjustments = outcome.adjustments["threshold"], outcome.adjustment
    after = [figures(*adjustment.predict(rows.scored)) for adjustment in adjustments]
    return [figures(rows.scored.scores, rows.scored.has_label), *after]


def _echo_change(name: str, figures: Floats, target: Target | None) -> None:
    """`figures` has a row for each draw: before, with a threshold alone, and after."""
    changes = 100 * (figures[:, -1] - figures[:, 0])
    means = (f"{100 * mean:.1f}" for mean in figures.mean(axis=0))
    spread = f"{changes.min():+.1f} to {changes.max():+.1f}"
    met = target and ("yes" if target.is_met(float(changes.mean())) else "no")
    echo_row(name, *means, f"{changes.mean():+.1f}", spread, target or "", met or "")


def _time_command(pairs: Pairs, scorer: Scorer) -> None:
    with TemporaryDirectory() as scratch:
        table, folder = Path(scratch, "labelled.csv"), Path(scratch, "model")
        with table.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", _LABEL), *pairs])
        command = [sys.executable, "-m", "biasly", "adapt", str(table), "-o", str(folder)]
        started = time.perf_counter()
        subprocess.run([*command, "--model", scorer.folder.path], check=True, capture_output=True)
        seconds = time.perf_counter() - started
        texts = [text for text, _ in pairs[:_SPEED_ROWS]]
        before, after = (_rate(Detector(model=at), texts) for at in (scorer.folder.path, folder))
    click.echo(
        f"\n`biasly adapt` took {seconds:.0f} s for {len(pairs):,} rows, and the target is "
        f"{at_most(_MAX_SECONDS)}. Its model scores {after:.0f} of them a second, and the "
        f"original {before:.0f}."
    )


def _rate(detector: Detector, texts: Sequence[str]) -> float:
    list(detector.check_many(texts[:10]))
    started = time.perf_counter()
    return len(list(detector.check_many(texts))) / (time.perf_counter() - started)


if __name__ == "__main__":
    run_command(main)
