"""`biasly scan`"""

from pathlib import Path

import click

from biasly.cli.options import DetectorLoader, detector_options, encoding_option


@click.command()
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="OUT",
    type=click.Path(path_type=Path, readable=False),
    help="The file to write. Its extension chooses the format.",
)
@click.option(
    "--text-column",
    metavar="COLUMN",
    help="The column to score, by name or by position from 1. Needed only if it is not obvious.",
)
@click.option("--sheet", metavar="NAME", help="The sheet to read, if a workbook has several.")
@click.option("--no-header", is_flag=True, help="The first row is data, not column names.")
@encoding_option("FILE")
@click.option(
    "--keep-formulas",
    is_flag=True,
    help="Do not put ' before CSV and TSV cells that a spreadsheet could run.",
)
@detector_options
def scan(
    file: Path,
    output: Path,
    text_column: str | None,
    sheet: str | None,
    no_header: bool,
    encoding: str,
    keep_formulas: bool,
    load_detector: DetectorLoader,
) -> None:
    """Copy a table of comments, adding a verdict to each row.

    FILE and OUT may each be .csv, .tsv, .jsonl, .json, .parquet, .xlsx or .txt.
    """
    from biasly.cli.scan_view import print_summary, shown_progress
    from biasly.scan import scan_file
    from biasly.tables import ReadOptions

    options = ReadOptions(
        text_column=text_column, encoding=encoding, sheet=sheet, has_header=not no_header
    )
    detector = load_detector()
    with shown_progress() as progress:
        summary = scan_file(
            detector, file, output, options, defuse_formulas=not keep_formulas, progress=progress
        )
    print_summary(summary, output, detector.model)
