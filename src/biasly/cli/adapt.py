"""`biasly adapt`"""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from biasly.cli.labels import label_options
from biasly.cli.options import detector_settings
from biasly.cli.reading import reading_options
from biasly.cli.terminal import printable
from biasly.detect.labels import Label

if TYPE_CHECKING:
    from biasly.tables import ReadOptions


@click.command()
@click.argument("labelled")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="The model folder to write.",
)
@label_options
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
@reading_options
@detector_settings
def adapt(
    labelled: str,
    output: Path,
    label_column: str | None,
    label: Label | None,
    positive: tuple[str, ...],
    as_json: bool,
    read: "ReadOptions",
    **settings: Any,
) -> None:
    """Fit the model to your own labels.

    LABELLED is a table of texts and labels, a review database or a corpus. The command says
    whether the new model does better, by cross-validation.
    """
    from biasly.adapt import summary
    from biasly.adapt.learning import learn
    from biasly.adapt.output import check_folders, write_folder
    from biasly.adapt.rows import prepare_rows
    from biasly.cli.adapt_input import is_database, read_database, read_table
    from biasly.cli.evaluate_view import show_progress
    from biasly.scan.scorer import Scorer

    if is_database(labelled):
        if label_column or positive or read.text_column:
            raise click.UsageError("A database has no columns or values to name. Leave those out.")
        scorer = Scorer(**settings | {"markup": "none"})  # its texts come without their markup
        texts = read_database(labelled, label, scorer.folder.labels)
    else:
        scorer = Scorer(**settings)
        texts = read_table(labelled, read, label_column, label, positive, scorer.folder.labels)
    check_folders(scorer.folder, texts.label, output)
    rows = prepare_rows(texts, scorer, show_progress)
    outcome = learn(rows)
    lines, thresholds = list(summary.describe(rows, outcome)), scorer.detector.pipeline.thresholds
    model = write_folder(scorer.folder, thresholds, rows, outcome, lines, output)
    if as_json:
        ids = {"model": model, "adapted_from": scorer.folder.id, "folder": str(output)}
        click.echo(json.dumps(ids | summary.as_json(rows, outcome)))
        return
    use = f"Use it with: --model {shlex.quote(str(output))}"
    if scorer.changed_thresholds:
        use += "\nIt holds your thresholds, so leave out --threshold."
    click.echo(printable("\n".join([*lines, "", f"Wrote {model}. {use}"])))
