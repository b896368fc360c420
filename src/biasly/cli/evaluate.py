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
@click.option(
    "--by",
    metavar="COLUMN",
    multiple=True,
    help="Also measure each group of this column. Repeatable.",
)
@click.option(
    "--compare",
    metavar="FOLDER",
    multiple=True,
    help="Another model to measure on the same rows, with the differences. Repeatable.",
)
@click.option(
    "--disagreements",
    metavar="OUT",
    type=ANY_PATH,
    help="Save the rows on which the model and your labels disagree, as a table.",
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
    by: tuple[str, ...],
    compare: tuple[str, ...],
    disagreements: Path | None,
    as_json: bool,
    read: "ReadOptions",
    **settings: Any,
) -> None:
    """Measure the model on your own labels.

    FILE is a table with a column of texts and a column of labels. To judge the flag as a whole,
    give --label flagged, or name the labels of your own rule with --flag-on.
    """
    from biasly.cli.evaluate_view import describe, show_progress
    from biasly.scan import evaluate as evaluating
    from biasly.scan.disagreements import write_disagreements
    from biasly.scan.grouping import find_field
    from biasly.scan.metrics import compute_metrics, write_curve
    from biasly.scan.scorer import Scorer
    from biasly.tables import check_output, open_table, output_format

    scorer = Scorer(**settings)
    rivals = [Scorer(**settings | {"model": model}) for model in compare]
    is_picture = bool(curve and curve.suffix.lower() in _PICTURES)
    for path in filter(None, (curve, disagreements)):
        check_output(path, sources=[file, *other_inputs(*(s.folder for s in (scorer, *rivals)))])
        if not (is_picture and path is curve):
            output_format(path)
    if curve and disagreements and curve.resolve() == disagreements.resolve():
        raise click.UsageError("--curve and --disagreements name one file. Give each its own.")
    if is_picture:
        with needing_extra("report"):
            from biasly.scan.report.charts import save_curve

    with open_table(file, read) as table:
        known, keys = scorer.folder.labels, [column.key for column in table.layout.columns]
        fields = [find_field(table.path.name, keys, name, "--by") for name in by]
        if label == "flagged" or (settings["flag_on"] and not label):
            rule = scorer.detector.flag_on
            labelled = evaluating.read_rule(table, label_column, rule, positive, known)
        else:
            labelled = evaluating.read_labels(table, label_column, label, positive, known)
        for rival in rivals:
            evaluating.require_scored(labelled.labels, rival.folder.labels, rival.folder.id)
        evaluation = evaluating.score_rows(labelled, scorer, show_progress)
        others = [(one, evaluating.score_rows(labelled, one, show_progress)) for one in rivals]
        sweep = evaluating.sweep_thresholds(labelled, evaluation, scorer, show_progress)
        metrics = compute_metrics(evaluation, sweep, labelled, scorer, precision, fields, others)
        if disagreements:
            write_disagreements(labelled, evaluation, disagreements)
            wrote = f"Wrote {disagreements}. Rows that disagree: {evaluation.confusion.errors:,}."
            click.echo(printable(wrote), err=True)
    if curve:
        (save_curve if is_picture else write_curve)(metrics, curve)
    if as_json:
        click.echo(json.dumps(metrics))
    else:
        click.echo(printable("\n".join(describe(metrics, sweep, scorer))))
