"""`biasly evaluate`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from biasly.cli.exits import needing_extra
from biasly.cli.labels import label_options
from biasly.cli.options import detector_settings
from biasly.cli.reading import ANY_PATH, other_inputs, reading_options
from biasly.cli.terminal import printable
from biasly.detect.labels import Label

if TYPE_CHECKING:
    from biasly.tables import ReadOptions

_PICTURES = (".png", ".svg")


def _parse_share(_: click.Context, __: click.Parameter, text: str) -> float:
    try:
        value = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        value = 0
    if not 0 < value <= 1:
        raise click.BadParameter(f'"{text}" is not a share. Write it as 0.9 or as 90%.')
    return value


@click.command()
@click.argument("file", type=ANY_PATH)
@label_options
@click.option(
    "--precision",
    default="0.9",
    metavar="SHARE",
    callback=_parse_share,
    help="Find the threshold that reaches this precision. The default is 0.9.",
)
@click.option(
    "--curve",
    metavar="OUT",
    type=ANY_PATH,
    help="Save precision and recall at every threshold, as a table or as a .png or .svg.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the metrics as JSON.")
@reading_options
@detector_settings
def evaluate(
    file: Path,
    label_column: str | None,
    label: Label | None,
    positive: tuple[str, ...],
    precision: float,
    curve: Path | None,
    as_json: bool,
    read: "ReadOptions",
    **settings: Any,
) -> None:
    """Measure the model on your own labels.

    FILE is a table with a column of texts and a column of labels.
    """
    from biasly.cli.evaluate_view import describe, show_progress
    from biasly.scan.evaluate import read_labels, score_rows, sweep_thresholds
    from biasly.scan.metrics import compute_metrics, write_curve
    from biasly.scan.scorer import Scorer
    from biasly.tables import check_output, open_table, output_format

    scorer = Scorer(**settings)
    is_picture = bool(curve and curve.suffix.lower() in _PICTURES)
    if curve:
        check_output(curve, sources=[file, *other_inputs(scorer.folder)])
        if is_picture:
            with needing_extra("report"):
                from biasly.scan.report.charts import save_curve
        else:
            output_format(curve)
    with open_table(file, read) as table:
        labelled = read_labels(table, label_column, label, positive, scorer.folder.labels)
        evaluation = score_rows(labelled, scorer, show_progress)
        sweep = sweep_thresholds(labelled, evaluation, scorer, show_progress)
        metrics = compute_metrics(evaluation, sweep, labelled, scorer, precision)
    if curve:
        (save_curve if is_picture else write_curve)(metrics, curve)
    if as_json:
        click.echo(json.dumps(metrics))
    else:
        click.echo(printable("\n".join(describe(metrics, sweep, scorer))))
