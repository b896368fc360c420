"""`biasly sample`"""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from biasly.cli.reading import ANY_PATH, reading_options
from biasly.cli.terminal import printable
from biasly.errors import BiaslyError

if TYPE_CHECKING:
    from biasly.tables import ReadOptions


@click.command(context_settings={"show_default": True})
@click.argument("scanned", type=ANY_PATH)
@click.option(
    "-o", "--output", required=True, metavar="OUT", type=ANY_PATH, help="The new table to write."
)
@click.option(
    "--size", default=500, type=click.IntRange(50, 100_000), help="How many rows to draw."
)
@click.option("--seed", default=0, help="Change this to draw a different sample.")
@reading_options
def sample(scanned: Path, output: Path, size: int, seed: int, read: "ReadOptions") -> None:
    """Draw rows of a scan for you to label.

    SCANNED is the output of `biasly scan`. With your labels, `biasly report` can give the true
    share of hate.
    """
    from biasly.scan.sample import write_sample
    from biasly.scan.scanned import open_scanned
    from biasly.tables import check_output, output_format

    output_format(output)
    check_output(output, sources=[scanned])
    if output.exists():
        raise BiaslyError(f"{output} exists, and may hold labels. Delete it, or name another.")
    with open_scanned(scanned, read) as rows:
        drawn = write_sample(rows, output, size, seed)
        if rows.only_flagged:
            click.echo(
                "Note: the scan holds only flagged rows, so your labels will measure how many of "
                "those are hate. For the share of all rows, scan without --only-flagged.",
                err=True,
            )
    command = ["biasly", "report", str(scanned), "--labelled", str(output), "-o", "report.html"]
    command += ["--text-column", read.text_column] if read.text_column else []
    message = (
        f"Wrote {drawn:,} rows to {output}. Some will be distressing.\n"
        f'Write yes or no under "hate", from the top down. Then run:\n  {shlex.join(command)}'
    )
    click.echo(printable(message), err=True)
