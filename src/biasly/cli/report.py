"""`biasly report`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from biasly.cli.exits import needing_extra
from biasly.cli.reading import ANY_PATH, other_inputs, reading_options
from biasly.cli.terminal import printable
from biasly.errors import BiaslyError

if TYPE_CHECKING:
    from biasly.tables import ReadOptions


@click.command()
@click.argument("scanned", type=ANY_PATH)
@click.option("-o", "--output", metavar="OUT", type=ANY_PATH, help="The .html file to write.")
@click.option(
    "--by", metavar="COLUMN", multiple=True, help="Compare the groups in this column. Repeatable."
)
@click.option(
    "--baseline", metavar="GROUP", help="The group to compare with, in place of the largest."
)
@click.option(
    "--cluster", metavar="COLUMN", help="Widen intervals for rows that share a thread or an author."
)
@click.option(
    "--period",
    type=click.Choice(("hour", "day", "week", "month", "year"), case_sensitive=False),
    help="The trend's period. The default suits the number of rows and labels.",
)
@click.option("--date-column", metavar="COLUMN", help="The dates to use for the trend.")
@click.option(
    "--date-order",
    type=click.Choice(("dmy", "mdy"), case_sensitive=False),
    help="How to read a date like 01/02/2026.",
)
@click.option(
    "--labelled",
    metavar="SAMPLE",
    type=ANY_PATH,
    multiple=True,
    help="A table from `biasly sample` with your labels, to measure the true share. Repeatable.",
)
@click.option(
    "--passages",
    default=20,
    metavar="N",
    type=click.IntRange(0, 1000),
    help="How many of the most severe comments to quote. The default is 20, and 0 quotes none.",
)
@click.option("--model", metavar="FOLDER", help="The scan's model, if it was not the bundled one.")
@click.option(
    "--numbers", metavar="OUT", type=ANY_PATH, help="Save the numbers, as .json, .csv or any table."
)
@click.option("--figures", metavar="FOLDER", type=ANY_PATH, help="Save the charts, as SVG files.")
@click.option("--json", "as_json", is_flag=True, help="Print the numbers as JSON.")
@reading_options
def report(
    scanned: Path,
    output: Path | None,
    labelled: tuple[Path, ...],
    model: str | None,
    numbers: Path | None,
    figures: Path | None,
    as_json: bool,
    read: "ReadOptions",
    **options: Any,
) -> None:
    """Summarise a scan as one HTML page, or as numbers and figures.

    SCANNED is the output of `biasly scan`.
    """
    from biasly.detect.folder import open_model
    from biasly.scan.labelled_sample import LabelledSample
    from biasly.scan.scanned import open_scanned
    from biasly.tables import ReadOptions, check_output, output_format

    with needing_extra("report"):
        from biasly.cli.report_view import next_steps, summarise
        from biasly.scan.report import charts
        from biasly.scan.report.content import Report, ReportOptions
        from biasly.scan.report.numbers import numbers_as_json, write_numbers
        from biasly.scan.report.page import write_page

    if not (output or numbers or figures or as_json):
        raise click.UsageError("Say what to write, for example: -o report.html")
    folder = open_model(model)
    inputs = scanned, *labelled, *other_inputs(folder)
    for path in filter(None, (output, numbers)):
        check_output(path, sources=inputs)
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise BiaslyError(
            f"A report is a web page. Name it {output.stem}.html.\n"
            "For a table or JSON, give --numbers."
        )
    if numbers:
        output_format(numbers)
    if figures and figures.exists() and not figures.is_dir():
        raise BiaslyError(f"{figures} is a file. Give --figures a folder.")

    # A scan writes UTF-8, so with --labelled, --encoding is for the samples, which people save.
    sample_options = ReadOptions(encoding=read.encoding)
    with open_scanned(scanned, replace(read, encoding="utf-8") if labelled else read) as rows:
        sample = LabelledSample(labelled, sample_options, rows) if labelled else None
        content = Report(rows, folder, ReportOptions(**options), sample)
    steps = list(next_steps(content, scanned))
    if output:
        write_page(content, steps, output)
    if numbers:
        write_numbers(content, numbers)
    if figures:
        figures.mkdir(parents=True, exist_ok=True)
        for path, chart in charts.figure_files(content, figures).items():
            check_output(path, sources=inputs)
            charts.save_chart(chart, path)
    if as_json:
        click.echo(numbers_as_json(content))
    lines = [
        *summarise(content),
        *("\n  ".join([step.advice, *step.commands]) for step in steps),
        *(f"Wrote {path}" for path in (output, numbers, figures) if path),
    ]
    click.echo(printable("\n".join(lines)), err=True)
