"""`biasly sample`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from biasly.cli.reading import ANY_PATH, reading_options
from biasly.cli.suggestions import command_line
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
@click.option(
    "--by",
    metavar="COLUMN",
    multiple=True,
    help="Draw within each group of this column, so that all can be compared. Repeatable.",
)
@click.option("--seed", default=0, help="Change this to draw a different sample.")
@reading_options
def sample(
    scanned: Path, output: Path, size: int, by: tuple[str, ...], seed: int, read: "ReadOptions"
) -> None:
    """Draw rows of a scan for you to label.

    SCANNED is the output of `biasly scan`. With your labels, `biasly report` can give the true
    share of hate.
    """
    from biasly.scan.sample import ROWS_PER_GROUP, write_sample
    from biasly.scan.scanned import open_scanned
    from biasly.scan.strata import Design
    from biasly.tables import check_output, output_format

    output_format(output)
    check_output(output, sources=[scanned])
    if output.exists():
        raise BiaslyError(f"{output} exists, and may hold labels. Delete it, or name another.")
    with open_scanned(scanned, read) as rows:
        design = Design(rows, by, size // ROWS_PER_GROUP)
        drawn = write_sample(rows, design, output, size, seed)
        if design.pooled_groups > 1:
            click.echo(
                f"Note: groups sampled by themselves: {design.own_groups:,}. Smaller ones, sampled "
                f"together: {design.pooled_groups:,}. Each {ROWS_PER_GROUP} rows more of --size "
                "give one more group its own sample.",
                err=True,
            )
        if rows.only_flagged:
            click.echo(
                "Note: the scan holds only flagged rows, so your labels will measure how many of "
                "those are hate. For the share of all rows, scan without --only-flagged.",
                err=True,
            )
    command = command_line("report", scanned, "--labelled", output, "-o", "report.html")
    message = (
        f"Wrote {drawn:,} rows to {output}. Some will be distressing.\n"
        f'Write yes or no under "hate", from the top down. Then run:\n  {command}'
    )
    click.echo(printable(message), err=True)
