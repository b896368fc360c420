"""`biasly corpus stats`, `agreement` and `export`"""

import json
import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from biasly.cli.corpus.shared import counted, database_option, opened, say, say_table
from biasly.cli.exits import needing_extra
from biasly.cli.reading import ANY_PATH, reading_options
from biasly.errors import BiaslyError

if TYPE_CHECKING:
    from biasly.tables import ReadOptions

_AS_JSON = click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
_FEWEST_TO_LEARN_FROM = 1000
_VARIANTS = {"A1": "A1, scores", "A2": "A2, merged pairs", "A3": "A3, yes, no or unsure"}
_VIEW = {
    "judgements": ("Judgements", ","),
    "mean_score": ("Score", ".2f"),
    "mean_confidence": ("Confidence", ".1f"),
    "lean": ("Lean", "+.2f"),
    "distance": ("Distance", ".2f"),
    "outvoted": ("Outvoted", ".0%"),
}


@click.command()
@click.option("-o", "--output", type=ANY_PATH, help="Also write an HTML page, with plots.")
@_AS_JSON
@database_option
def stats(output: Path | None, as_json: bool, db: str) -> None:
    """Sizes, sentiment and labels, for each source."""
    from biasly.tables import check_output

    if output and output.suffix.lower() not in (".html", ".htm"):
        raise BiaslyError("The page is HTML. Name it so: -o stats.html")
    with opened(db) as corpus:
        from biasly.corpus.statistics.figures import count, table

        if output:
            check_output(output, sources=filter(None, [corpus.file]))
        sources, whole = count(corpus)
        if as_json:
            each = {name: counts.figures() for name, counts in sources.items()}
            click.echo(json.dumps({**whole.figures(), "sources": each}))
        else:
            say_table(table(sources, whole))
        if output:
            from biasly.corpus.statistics.page import write_page

            write_page(sources, whole, output)
            say(f"Wrote {output}", err=True)


@click.command()
@click.argument("file", required=False, type=ANY_PATH)
@_AS_JSON
@reading_options
@database_option
def agreement(file: Path | None, as_json: bool, read: "ReadOptions", db: str) -> None:
    """How far annotators agree, and who stands apart.

    FILE is a BiasCorp table or a batch's results. Without it, the corpus is read.
    """
    with needing_extra("corpus"):
        from biasly.corpus.agreement import agreement
        from biasly.corpus.labelled_table import answers_in
        from biasly.corpus.store.judged import judged_sentences
        from biasly.tables import open_table

    if file:
        with open_table(file, replace(read, needs_text=False)) as table:
            figures = agreement(answers_in(table))
    else:
        with opened(db) as corpus, corpus.reading() as connection:
            figures = agreement(one.answers for one in judged_sentences(connection, 1))
    if not figures["sentences"]:
        raise BiaslyError("No sentence has answers from two people yet. Label some more.")
    if as_json:
        click.echo(json.dumps(figures))
    else:
        _say_agreement(figures)


@click.command(context_settings={"show_default": True})
@click.option("-o", "--output", required=True, type=ANY_PATH, help="The table to write.")
@click.option(
    "--min-judgements",
    default=3,
    type=click.IntRange(0, 100),
    help="Leave out sentences with fewer. 0 gives them all.",
)
@click.option("--biascorp", is_flag=True, help="Write BiasCorp's columns alone.")
@database_option
def export(output: Path, min_judgements: int, biascorp: bool, db: str) -> None:
    """Write the sentences with their merged labels and stable splits, for biasly lab train."""
    from biasly.tables import check_output, output_format

    output_format(output)
    with opened(db) as corpus:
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
    say(f"Wrote {counted(splits.total(), 'sentence')} to {output}.")
    if min_judgements and not biascorp:
        say(f"Splits: train {splits['train']:,}, dev {splits['dev']:,}, test {splits['test']:,}.")
        if len(splits) < 3:
            say("That is too few documents to train on and judge by. Collect and label more.")
        else:
            if splits.total() < _FEWEST_TO_LEARN_FROM:
                say("That is enough for a trial. A useful model needs some thousands.")
            data = shlex.quote(str(output))
            say(f"Train with: biasly lab train experiments/own-data.toml --data {data}")


def _say_agreement(figures: dict[str, Any]) -> None:
    say(f"{figures['sentences']:,} sentences have answers from two people or more.\n")
    pairs = [
        [name, pair, _shown(found["kappa"], ".3f"), _shown(found["alpha"], ".3f")]
        for key, name in _VARIANTS.items()
        for pair, found in figures[key].items()
    ]
    say_table([["Compared", "Pair", "Kappa", "Alpha"], *pairs])
    say("\n".join(["", *figures["notes"], ""]))
    people = [
        [
            one["name"],
            *(_shown(one[key], form) for key, (_, form) in _VIEW.items()),
            "stands apart" * one["stands_apart"],
        ]
        for one in figures["annotators"]
    ]
    say_table([["Annotator", *(heading for heading, _ in _VIEW.values()), ""], *people])
    say(
        "\nLean and distance are from the others' mean score. Outvoted: where the others agree\n"
        "on whether a sentence is biased, how often this annotator does not."
    )


def _shown(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)
