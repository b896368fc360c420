"""A paragraph that says how a report's numbers were made, for a paper to quote."""

from collections.abc import Iterator
from importlib.metadata import version

from biasly.scan.report.content import Report
from biasly.scan.report.estimates import MIN_LABELS
from biasly.scan.report.wording import with_interval


def describe_methods(report: Report) -> str:
    return " ".join([*_scoring(report), *_labelling(report), *_intervals(report)])


def _scoring(report: Report) -> Iterator[str]:
    thresholds = [(model.id, model.thresholds.get("hate")) for model in report.models]
    models = " and ".join(
        f"{name} at a hate threshold of {at}" if at else name for name, at in thresholds
    )
    texts = f"{report.rows_scanned:,} texts" if report.rows_scanned else "Texts"
    yield f"{texts} were classified by the model {models}, and analysed with Biasly"
    yield f"{version('biasly')}. Hate was defined as an attack on people for who they are."
    if report.only_flagged:
        yield f"Only the {report.totals.total.rows:,} flagged texts were kept."
    if report.totals.notes["always_flag"] or report.totals.notes["never_count"]:
        yield "Lists of terms supplemented the model."
    if empty := report.totals.notes["empty"]:
        yield f"Empty texts ({empty:,}) were counted as not hateful."


def _labelling(report: Report) -> Iterator[str]:
    sample, found = report.sample, report.prevalence
    if not (sample and found):
        yield "The shares are the model's flag rates, and are not corrected for its errors."
        return
    strata = ", ".join([*sample.drawn_by, "the model's label and its score"])
    yield f"A random sample of {sample.labelled:,} texts, stratified by {strata}, was labelled"
    yield "from sheets that showed no scores."
    if agreement := report.agreement:
        alpha = agreement.alpha
        result = "all alike" if alpha is None else f"Krippendorff's alpha {alpha:.2f}"
        yield f"Of these, {agreement.rows:,} had several labels ({result}), which were averaged."
    among = " among the flagged texts" if report.only_flagged else ""
    yield "With each label weighted by the inverse of its chance of being drawn, the share of"
    yield f"hate{among} was {with_interval(found.share)}."
    rates = {"precision": found.precision, "recall": report.recall}
    if given := [f"{name} was {with_interval(rate)}" for name, rate in rates.items() if rate]:
        yield f"The model's {' and its '.join(given)}."
    yield "These intervals come from weighted Clopper-Pearson distributions, with a correction for"
    yield "the finite number of texts."
    if report.is_corrected and (report.breakdowns or report.trend):
        yield f"A group or period was corrected from its own labels if it had at least {MIN_LABELS}"
        yield "across the range of scores, or no unlabelled text. Other shares are flag rates."


def _intervals(report: Report) -> Iterator[str]:
    if report.shares:
        yield "Flag rates have 95% Wilson intervals."
    if not report.only_flagged and (report.breakdowns or report.trend):
        yield "Intervals for differences follow Newcombe's method, treat the two groups as"
        yield "independent, and are not adjusted for multiple comparisons."
        if report.is_corrected:
            yield "They include the sampling error of both the labels and the texts."
    if report.cluster:
        clusters = len(report.totals.clusters) + report.totals.unclustered
        yield f"Intervals for shares and differences allow for clustering by {report.cluster.name}"
        yield f"({clusters:,} clusters), through Korn and Graubard's effective sample size."
    elif report.shares:
        yield "Texts were treated as independent."
