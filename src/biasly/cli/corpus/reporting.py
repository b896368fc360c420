"""`biasly corpus stats`, `agreement` and `export`"""

import json
import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from biasly.cli.corpus.options import database_option, open_corpus
from biasly.cli.corpus.output import echo, echo_table, plural, warn
from biasly.cli.exits import needing_extra
from biasly.cli.reading import ANY_PATH, reading_options
from biasly.errors import BiaslyError

if TYPE_CHECKING:
    from biasly.tables import ReadOptions

_json_option = click.option("--json", "as_json", is_flag=True, help="Print the metrics as JSON.")
_MIN_USEFUL_SENTENCES = 1000
_VARIANTS = {"A1": "A1, scores", "A2": "A2, merged pairs", "A3": "A3, yes, no or unsure"}
_ANNOTATOR_COLUMNS = {
    "judgements": ("Judgements", ","),
    "mean_score": ("Score", ".2f"),
    "mean_confidence": ("Confidence", ".1f"),
    "lean": ("Lean", "+.2f"),
    "distance": ("Distance", ".2f"),
    "outvoted": ("Outvoted", ".0%"),
}


@click.command()
@click.option("-o", "--output", type=ANY_PATH, help="Also write an HTML page, with plots.")
@_json_option
@database_option
def stats(output: Path | None, as_json: bool, db: str) -> None:
    """Show each source's size, sentiment and labels."""
    from biasly.tables import check_output

    if output and output.suffix.lower() not in (".html", ".htm"):
        raise BiaslyError("The page is HTML. For example: -o stats.html")
    with open_corpus(db) as corpus:
        from biasly.corpus.statistics.metrics import compute_stats, stats_table

        if output:
            check_output(output, sources=filter(None, [corpus.file]))
        sources, total = compute_stats(corpus)
        if as_json:
            each = {name: source.metrics() for name, source in sources.items()}
            click.echo(json.dumps({**total.metrics(), "sources": each}))
        else:
            echo_table(stats_table(sources, total))
        if output:
            from biasly.corpus.statistics.page import write_page

            write_page(sources, total, output)
            warn(f"Wrote {output}")


@click.command()
@click.argument("file", required=False, type=ANY_PATH)
@_json_option
@reading_options
@database_option
def agreement(file: Path | None, as_json: bool, read: "ReadOptions", db: str) -> None:
    """Measure how far the annotators agree.

    FILE is a BiasCorp table or a batch's results. Without it, the corpus is read.
    """
    with needing_extra("corpus"):
        from biasly.corpus.agreement import measure_agreement
        from biasly.corpus.judgement_tables import read_judgements
        from biasly.corpus.store.records import iter_records
        from biasly.tables import open_table

    if file:
        with open_table(file, replace(read, needs_text=False)) as table:
            metrics = measure_agreement(read_judgements(table))
    else:
        with open_corpus(db) as corpus, corpus.reading() as connection:
            metrics = measure_agreement(record.judgements for record in iter_records(connection, 1))
    if not metrics["sentences"]:
        raise BiaslyError("No sentence has answers from two people yet. Label some more.")
    if as_json:
        click.echo(json.dumps(metrics))
    else:
        _echo_agreement(metrics)


@click.command()
@click.option("-o", "--output", required=True, type=ANY_PATH, help="The table to write.")
@click.option(
    "--min-judgements",
    default=3,
    type=click.IntRange(0, 100),
    help="The fewest judgements that a sentence needs. 0 exports them all.",
)
@click.option("--biascorp", is_flag=True, help="Write only BiasCorp's columns.")
@database_option
def export(output: Path, min_judgements: int, biascorp: bool, db: str) -> None:
    """Write the labelled sentences as a table. It has merged labels and stable splits."""
    from biasly.tables import check_output, output_format

    output_format(output)
    with open_corpus(db) as corpus:
        from biasly.corpus.export import export

        check_output(output, sources=filter(None, [corpus.file]))
        splits = export(corpus, output, min_judgements, as_biascorp=biascorp)
    if not (splits or min_judgements):
        raise BiaslyError("The corpus is empty, so nothing was written. Collect some texts first.")
    if not splits:
        raise BiaslyError(
            f"No sentence has {min_judgements} judgements, so nothing was written.\n"
            "Label some more, or lower --min-judgements."
        )
    echo(f"Wrote {plural(splits.total(), 'sentence')} to {output}.")
    if min_judgements and not biascorp:
        echo(f"Splits: train {splits['train']:,}, dev {splits['dev']:,}, test {splits['test']:,}.")
        if len(splits) < 3:
            echo("That is too few documents to train and test on. Collect and label more.")
        else:
            if splits.total() < _MIN_USEFUL_SENTENCES:
                echo("That is enough for a trial. A useful model needs some thousands.")
            data = shlex.quote(str(output))
            echo(f"Train with: biasly lab train experiments/own-data.toml --data {data}")


def _echo_agreement(metrics: dict[str, Any]) -> None:
    echo(f"{metrics['sentences']:,} sentences have answers from two people or more.\n")
    pairs = [
        [name, pair, _format(scores["kappa"], ".3f"), _format(scores["alpha"], ".3f")]
        for key, name in _VARIANTS.items()
        for pair, scores in metrics[key].items()
    ]
    echo_table([["Compared", "Pair", "Kappa", "Alpha"], *pairs])
    echo("\n".join(["", *metrics["notes"], ""]))
    rows = [["Annotator", *(heading for heading, _ in _ANNOTATOR_COLUMNS.values()), ""]]
    for annotator in metrics["annotators"]:
        cells = (_format(annotator[key], form) for key, (_, form) in _ANNOTATOR_COLUMNS.items())
        rows.append([annotator["name"], *cells, "stands apart" * annotator["stands_apart"]])
    echo_table(rows)
    echo(
        "\nLean and distance are measured from the others' mean score. Outvoted is how often this\n"
        "annotator disagrees when the others agree on whether a sentence is biased."
    )


def _format(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)
