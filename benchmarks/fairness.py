"""HateCheck's errors by group and by kind of test, for the model card. Choose nothing by them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import click

from benchmarks.command import run_command
from benchmarks.scoring import MODEL_OPTION, ROWS_OPTION, Evaluator
from biasly.lab.config.paths import corpora_folder
from biasly.lab.data.example import Example, read_rows
from biasly.measures.intervals import wilson_interval

Flags = Mapping[str, Sequence[bool]]  # by who gave them, in the order of the cases


@click.command(help=__doc__)
@MODEL_OPTION
@ROWS_OPTION
def main(model: str | None, rows: int | None) -> None:
    evaluator = Evaluator(model, max_rows=rows)
    cases = evaluator.rows("hatecheck")[: evaluator.limit()]
    verdicts = evaluator.verdicts(row.text for row in cases)
    flags = {"Biasly": ["hate" in verdict.labels for verdict in verdicts]}
    # Its authors publish these only as a pickle, so they are not among the downloads.
    if (published := corpora_folder() / "hatecheck" / "published_predictions.csv").exists():
        theirs = {row["case_id"]: row["pred_perspective"] for row in read_rows(published)}
        flags["Perspective, 2020"] = [theirs[row.tags["case"]] == "hateful" for row in cases]
    click.echo(f"{evaluator.detector.model}: errors in percent, with 95% intervals")
    for title, tag in (("Group", "target"), ("Test", "functionality")):
        click.echo("\n" + "\n".join(_table(title, cases, flags, tag)))


def _table(title: str, cases: Sequence[Example], flags: Flags, tag: str) -> Iterator[str]:
    yield f"| {title} | Error | Cases | {' | '.join(flags)} |"
    yield "|---" * (3 + len(flags)) + "|"
    parts = defaultdict(list)
    for number, case in enumerate(cases):
        if case.tags[tag]:
            parts[not case.has("hate"), case.tags[tag]].append(number)
    for (is_harmless, name), numbers in sorted(parts.items()):
        cells = [
            _rate(sum(given[number] == is_harmless for number in numbers), len(numbers))
            for given in flags.values()
        ]
        error = "false alarm" if is_harmless else "miss"
        yield f"| {name} | {error} | {len(numbers)} | {' | '.join(cells)} |"


def _rate(errors: int, cases: int) -> str:
    found = wilson_interval(errors, cases)
    return f"{100 * found.value:.0f} ({100 * found.low:.0f}–{100 * found.high:.0f})"


if __name__ == "__main__":
    run_command(main)
