"""`biasly scan` from CSV to CSV: beside `check_many`, at ten times the rows, and on a local Ray."""

import time
from collections.abc import Sequence
from random import Random

import click

from benchmarks.command import run_command
from benchmarks.footprint import measure_scan
from benchmarks.scoring import MODEL_OPTION
from biasly import BiaslyError, Detector
from biasly.detect.cpu import usable_threads
from biasly.lab.data.corpora import load_corpus


@click.command(help=__doc__)
@MODEL_OPTION
@click.option("--rows", type=click.IntRange(min=10), default=1500, help="Rows in the larger scans.")
def main(model: str | None, rows: int) -> None:
    # No text twice, since a scan would score it once.
    comments = (row.text for name in ("civil_comments", "sbic") for row in load_corpus(name))
    distinct = sorted(set(comments))
    if rows > len(distinct):
        raise BiaslyError(f"There are {len(distinct):,} distinct texts. Ask for fewer --rows.")
    texts, detector = Random(0).sample(distinct, rows), Detector(model=model)
    options = ["--model", model] if model else []
    cores, length = usable_threads(None), sum(map(len, texts)) / rows
    click.echo(f"{detector.model}, {cores} cores, comments of {length:.0f} characters on average\n")

    # Half before the scan and half after, so that a drift in the machine's speed cancels.
    library = _library_seconds(detector, texts[::2])
    large = measure_scan(texts, options)
    library += _library_seconds(detector, texts[1::2])
    small = measure_scan(texts[::10], options)
    ray = measure_scan(texts, [*options, "--ray"])
    repeated = measure_scan(texts[:1] * rows, options)

    click.echo("| Run | Rows | Seconds | Rows a second | Peak memory |\n|---|---|---|---|---|")
    click.echo(f"| `check_many` | {rows:,} | {library:.1f} | {rows / library:,.0f} | |")
    for name, run in (
        ("`scan`", large),
        ("`scan`, a tenth of the rows", small),
        ("`scan --ray`", ray),
        ("`scan`, one text repeated", repeated),
    ):
        memory = "" if run is ray else f"{run.megabytes:.0f} MB"
        click.echo(
            f"| {name} | {run.rows:,} | {run.seconds:.1f} | {run.rows / run.seconds:,.0f} "
            f"| {memory} |"
        )
    # The difference between two scans leaves out the time to start, which a long scan never feels.
    row_seconds = (large.seconds - small.seconds) / (large.rows - small.rows)
    click.echo(
        f"\n`scan` has {library / large.seconds:.0%} of `check_many`'s throughput, and Ray has "
        f"{large.seconds / ray.seconds:.0%} of `scan`'s.\nTen times the rows take "
        f"{large.seconds / small.seconds:.1f} times the time and "
        f"{large.megabytes / small.megabytes:.2f} times the memory.\nOnce started, `scan` scores "
        f"{1 / row_seconds:,.0f} rows a second, so a billion comments would take about "
        f"{1e9 * row_seconds * cores / 3600:,.0f} core-hours."
    )


def _library_seconds(detector: Detector, texts: Sequence[str]) -> float:
    start = time.perf_counter()
    for _ in detector.check_many(texts):
        pass
    return time.perf_counter() - start


if __name__ == "__main__":
    run_command(main)
