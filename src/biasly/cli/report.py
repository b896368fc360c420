"""`biasly report`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from biasly.cli.exits import needing_extra
from biasly.cli.reading import ANY_PATH, other_inputs, reading_options
from biasly.cli.terminal import printable
from biasly.errors import BiaslyError

if TYPE_CHECKING:
    from biasly.tables import ReadOptions


@click.command()
@click.argument("scanned", type=ANY_PATH)
@click.option(
    "-o", "--output", required=True, metavar="OUT", type=ANY_PATH, help="The .html file to write."
)
@click.option(
    "--by", metavar="COLUMN", multiple=True, help="Break the share down by this column. Repeatable."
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
@reading_options
def report(
    scanned: Path,
    output: Path,
    by: tuple[str, ...],
    date_column: str | None,
    date_order: Literal["dmy", "mdy"] | None,
    labelled: tuple[Path, ...],
    passages: int,
    model: str | None,
    read: "ReadOptions",
) -> None:
    """Summarise a scan as one HTML page.

    SCANNED is the output of `biasly scan`.
    """
    from biasly.detect.folder import open_model
    from biasly.detect.labels import DEFAULT_FLAG_ON
    from biasly.scan.sample import LabelledSample
    from biasly.scan.scanned import open_scanned
    from biasly.tables import ReadOptions, check_output

    with needing_extra("report"):
        from biasly.scan.report.content import Report
        from biasly.scan.report.page import interval, percent, write_page

    folder = open_model(model)
    check_output(output, sources=(scanned, *labelled, *other_inputs(folder)))
    if output.suffix.lower() not in (".html", ".htm"):
        raise BiaslyError(f"A report is a web page. Name it {output.stem}.html.")
    # A scan writes UTF-8, so with --labelled, --encoding is for the samples, which people save.
    sample_options = ReadOptions(encoding=read.encoding)
    with open_scanned(scanned, replace(read, encoding="utf-8") if labelled else read) as rows:
        content = Report(
            rows,
            folder,
            by=by,
            date_column=date_column,
            date_order=date_order,
            passages=passages,
            sample=LabelledSample(labelled, sample_options, rows) if labelled else None,
        )
    write_page(content, output)
    flagged, total = content.totals.flagged, content.rows_scanned
    out_of = f" of {total:,} rows, {percent(flagged / total)}" if total else " rows"
    lines = [f"Flagged: {flagged:,}{out_of}."]
    if shown := [label for label in DEFAULT_FLAG_ON if label in content.counts]:
        among = "" if content.complete.issuperset(shown) else " among the flagged rows"
        counts = ", ".join(f"{label} {content.counts[label]:,}" for label in shown)
        lines.append(f"By the model's labels{among}: {counts}.")
    if content.prevalence and (hate := content.prevalence.overall):
        subject = "Hate among the flagged rows" if content.only_flagged else "Hate"
        lines.append(f"{subject}, by your labels: {percent(hate.value)} (95%: {interval(hate)}).")
    for line in (*lines, *(f"Note: {note}" for note in content.notes), f"Wrote {output}"):
        click.echo(printable(line), err=True)
