"""Quality in each language through the public API, at the model's own thresholds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import click

from benchmarks.command import run_command
from benchmarks.scoring import (
    DEV_OPTION,
    MODEL_OPTION,
    ROWS_OPTION,
    Evaluator,
    Result,
    Target,
    at_most,
    echo_header,
    echo_row,
)
from benchmarks.suites import Suite, is_natural_comment, is_not_hate
from biasly.lab.data.example import Example

_NATURAL_ROWS, _NEWS_ROWS = 400, 400
_LANGUAGES = {
    "en": "English",
    "ar": "Arabic",
    "zh": "Chinese",
    "cs": "Czech",
    "nl": "Dutch",
    "fr": "French",
    "de": "German",
    "hi": "Hindi",
    "id": "Indonesian",
    "it": "Italian",
    "ja": "Japanese",
    "ko": "Korean",
    "pl": "Polish",
    "pt": "Portuguese",
    "ru": "Russian",
    "es": "Spanish",
    "sv": "Swedish",
    "tr": "Turkish",
}
_ACCURACY_TARGETS = {"en": Target(94), "zh": Target(82), "ar": Target(68)}
_ACCURACY_TARGETS |= dict.fromkeys(("es", "pt", "fr", "de", "it", "nl", "pl"), Target(87))

_ENGLISH_CORPORA = [
    Suite("Fox News", "fox_news_comments", "AUROC", "hate"),
    Suite("Civil Comments", "civil_comments", "AUROC", "toxicity", keep=is_natural_comment),
]
# Each is scored for the label that its annotators were asked about.
_OTHER_CORPORA = [
    Suite(name, corpus, "AUROC", label, Target(85))
    for name, corpus, label in (
        ("BEEP!", "beep", "toxicity"),
        ("COLD", "cold", "toxicity"),
        ("FTR", "ftr", "racism"),
        ("GAHD", "gahd", "hate"),
        ("GermEval", "germeval2018", "toxicity"),
        ("Jigsaw", "jigsaw_multi", "toxicity"),
        ("MLMA", "mlma", "toxicity"),
        ("OffensEval", "offenseval2020", "toxicity"),
        ("PejorativITy", "pejorativity", "sexism"),
        ("PolEval", "poleval2019", "toxicity"),
        ("ToLD-Br", "told_br", "toxicity"),
        ("TuPy", "tupy", "toxicity"),
    )
]
# The bundled recipe reads no row of these. Every larger corpus in another language is trained on.
_LEFT_OUT = [
    Suite(name, corpus, "AUROC", label, Target(75), max_rows=1000)
    for name, corpus, label in (
        ("Japanese Toxicity Schema", "toxic_subset", "toxicity"),
        ("Stormfront, in English", "stormfront", "hate"),
        ("Uli, in Indian English", "uli", "sexism"),
    )
]


@click.command(help=__doc__)
@MODEL_OPTION
@DEV_OPTION
@ROWS_OPTION
def main(model: str | None, dev: bool, rows: int | None) -> None:
    evaluator = Evaluator(model, dev, rows)
    click.echo(
        f"{evaluator.detector.model}, {evaluator.split} splits. Figures are percentages, with "
        "their rows in brackets. HateCheck includes the cases that annotators disputed."
    )
    echo_header(
        "Language",
        "HateCheck accuracy",
        "Its harmless cases flagged",
        "AUROC on a corpus's own rows",
        "NTREX news flagged",
    )
    missed = []
    for code, language in _LANGUAGES.items():
        cells = []
        for suites in _columns(code):
            results = list(filter(None, (suite.measure(evaluator) for suite in suites)))
            cells.append("<br>".join(map(_cell, results)) or "not measured")
            missed += [(language, result) for result in results if result.is_missed]
        echo_row(language, *cells)
    echo_header("Left out of training", "Rows", "Figure", "%", "Target")
    for result in filter(None, (suite.measure(evaluator) for suite in _LEFT_OUT)):
        echo_row(result.name, result.rows, result.figure, f"{result.percent:.1f}", result.target)
    if missed:
        echo_header("Target missed", "Figure", "%", "Target")
    for language, result in missed:
        echo_row(
            f"{language}, {result.name}", result.figure, f"{result.percent:.1f}", result.target
        )


def _columns(code: str) -> Iterator[Sequence[Suite]]:
    """The suites for each of a language's cells. One that has no rows in it gives no result."""

    def is_in_language(row: Example) -> bool:
        return row.tags.get("language", "en") == code

    def is_harmless_case(row: Example) -> bool:
        return is_in_language(row) and is_not_hate(row)

    cases, target = "hatecheck hatecheck_multi", _ACCURACY_TARGETS.get(code)
    yield [Suite("HateCheck", cases, "accuracy", "hate", target, keep=is_in_language)]
    yield [Suite("HateCheck", cases, "flagged", keep=is_harmless_case)]
    others = [replace(suite, keep=is_in_language) for suite in _OTHER_CORPORA]
    yield [
        replace(suite, max_rows=_NATURAL_ROWS)
        for suite in (_ENGLISH_CORPORA if code == "en" else others)
    ]
    # Every language has the same lines in the same order, so each gets the same sample.
    news = Suite("NTREX", "ntrex", "flagged", target=at_most(0.5), max_rows=_NEWS_ROWS)
    yield [replace(news, keep=is_in_language)]


def _cell(result: Result) -> str:
    figure = f"{result.percent:.1f} ({result.rows})"
    if result.figure.endswith("AUROC"):
        return f"{result.name}, {result.figure.removesuffix(' AUROC')}: {figure}"
    return figure


if __name__ == "__main__":
    run_command(main)
