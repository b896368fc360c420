"""`biasly scan`"""

import sys
from inspect import signature
from pathlib import Path
from typing import Any

import click

from biasly.cli.exits import ROWS_SET_ASIDE, needing_extra
from biasly.cli.options import detector_settings
from biasly.cli.reading import ANY_PATH, TEXT_FORMATS, other_inputs, reading_options
from biasly.detect.detector import Detector


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    type=ANY_PATH,
    help="The file to write, in the format of its extension, or - for standard output.",
)
@click.option(
    "--output-format",
    type=click.Choice(TEXT_FORMATS, case_sensitive=False),
    help="The format of standard output. The default is the input's, or else jsonl.",
)
@reading_options
@click.option("--keep", metavar="COLUMN", multiple=True, help="Copy only this column. Repeatable.")
@click.option("--drop", metavar="COLUMN", multiple=True, help="Leave this column out. Repeatable.")
@click.option("--only-flagged", is_flag=True, help="Write only the rows that are flagged.")
@click.option(
    "--keep-formulas",
    is_flag=True,
    help="Do not put ' before CSV and TSV cells that a spreadsheet could run.",
)
@click.option(
    "--rejected",
    metavar="FILE",
    type=ANY_PATH,
    help="The file for malformed rows. The default is OUT.rejected.jsonl.",
)
@click.option("--resume", is_flag=True, help="Continue from the last checkpoint, if there is one.")
@click.option("--restart", is_flag=True, help="Discard any checkpoint, and scan every row again.")
@click.option(
    "--ray",
    is_flag=False,
    flag_value="local",
    metavar="[ADDRESS]",
    help="Score on the Ray cluster at HOST:PORT, or on a new one on this machine.",
)
@detector_settings
def scan(output: Path | None, output_format: str | None, ray: str | None, **given: Any) -> None:
    """Copy tables of comments, adding a verdict to each row.

    FILE is a file, a folder, a pattern in quotes, or - for standard input. FILE and OUT may each
    be .csv, .tsv, .jsonl, .json or .txt, with .gz or .zst after it, or .parquet or .xlsx.
    FILE may also be a .zip, captions, or an export from Slack, Telegram, WhatsApp, X, YouTube,
    Reddit, Mastodon, Disqus or WordPress.
    """
    from biasly.cli.scan_view import print_summary, progress_bar
    from biasly.scan import run
    from biasly.scan.job import Job
    from biasly.scan.scorer import Scorer
    from biasly.tables import Format

    if output is None and sys.stdout.isatty():
        raise click.UsageError("Name the file to write, as in: -o scanned.csv")
    settings = {name: given.pop(name) for name in signature(Detector).parameters}
    if ray is None:
        scorer = Scorer(**settings)
    else:
        with needing_extra("ray"):
            from biasly.scan.ray_scorer import RayScorer

            scorer = RayScorer(ray, **settings)
    job = Job(
        output=None if output == Path("-") else output,
        output_format=Format(output_format) if output_format else None,
        other_inputs=other_inputs(scorer.folder),
        **given,  # the remaining options are named for its fields
    )
    with progress_bar(job) as progress:
        summary = run.scan(job, scorer, progress)
    print_summary(summary, job, scorer)
    if summary.source.bad_row_count:
        raise click.exceptions.Exit(ROWS_SET_ASIDE)
