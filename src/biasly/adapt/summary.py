"""An adaptation's results, as JSON and in words."""

from collections.abc import Iterator
from typing import Any

from biasly.adapt.learning import Figures, Method, Outcome
from biasly.adapt.rows import Rows
from biasly.measures.curve import FOLDS
from biasly.measures.intervals import Estimate

_METRIC_NAMES = {
    "macro_f1": "Macro F1",
    "f1": "F1",
    "precision": "Precision",
    "recall": "Recall",
    "auroc": "AUROC",
}
_METHOD_NAMES = {"none": "Before", "threshold": "Threshold alone", "refit": "Refitted"}
_MANY_GENERAL_CHANGES = 0.15


def as_json(rows: Rows, outcome: Outcome) -> dict[str, Any]:
    def figures(estimates: Figures) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for name in _metrics(rows):
            value, *interval = (round(number, 4) for number in estimates[name])
            fields |= {name: value, f"{name}_interval": interval}
        return fields

    def method(name: Method) -> dict[str, Any] | None:
        if name not in outcome.figures:
            return None
        return {"threshold": outcome.adjustments[name].threshold, **figures(outcome.figures[name])}

    return {
        "label": rows.label,
        "rows": len(rows.truths),
        "positives": int(rows.truths.sum()),
        "only_flagged": rows.only_flagged,
        "method": outcome.chosen,
        "real_gain": outcome.is_real_gain,
        "before": method("none"),
        "threshold_alone": method("threshold"),
        "refitted": method("refit"),
        "after": method(outcome.chosen),
        "gain": figures(outcome.gains[outcome.chosen]),
        "general": dict(zip(("gained", "lost", "sentences"), outcome.general_changes, strict=True)),
        "notes": list(_notes(rows, outcome)),
    }


def describe(rows: Rows, outcome: Outcome) -> Iterator[str]:
    yield (
        f"{rows.label.capitalize()}, in {len(rows.truths):,} texts, of which "
        f"{rows.truths.sum():,} are a yes. These are percentages, with 95% intervals,"
    )
    yield f"from {FOLDS}-fold cross-validation: no text was judged by a fit that had seen it."
    yield ""
    yield _table_row("", *(_METHOD_NAMES[method] for method in outcome.figures))
    for name in _metrics(rows):
        cells = (_with_interval(figures[name]) for figures in outcome.figures.values())
        yield _table_row(_METRIC_NAMES[name], *cells)
    yield _table_row("Threshold", *(f"{one.threshold:g}" for one in outcome.adjustments.values()))
    yield ""
    yield from _conclusion(outcome)
    if outcome.chosen != "none":
        gained, lost, total = outcome.general_changes
        yield (
            f"Of {total} general sentences in many languages, {gained} gain the label and "
            f"{lost} lose it."
        )
    yield from (f"Note: {note}" for note in _notes(rows, outcome))


def _conclusion(outcome: Outcome) -> Iterator[str]:
    if outcome.chosen == "none":
        yield "No real gain: nothing did better than the model as it is, so the folder scores as"
        yield "it does. Keep the model that you have, and check the labels or add more."
        return
    gains = outcome.gains[outcome.chosen]
    shown = (outcome.objective, "auroc") if outcome.chosen == "refit" else (outcome.objective,)
    changes = (f"{_METRIC_NAMES[name]} {_with_interval(gains[name], '+')}" for name in shown)
    taken = "the refitted head" if outcome.chosen == "refit" else "the new threshold alone"
    yield f"The folder has {taken}: {', '.join(changes)}."
    if outcome.is_real_gain:
        yield "That gain is real: it is more than chance would give."
    else:
        yield "No real gain: that could be chance. Keep the model that you have, or label more."


def _notes(rows: Rows, outcome: Outcome) -> Iterator[str]:
    yield from rows.notes
    if rows.only_flagged:
        yield (
            "These texts were flagged, so recall is the share of your yeses that stay flagged, "
            "and the new model only ever flags less. To catch more, label a random sample of all "
            "your texts."
        )
    if "refit" not in outcome.figures:
        yield "This model's head cannot be refitted, so only a threshold was tried."
    gained, lost, total = outcome.general_changes
    if gained + lost > _MANY_GENERAL_CHANGES * total:
        yield (
            f"The new model means something else by {rows.label} than the old one. Check that "
            "your labels say what you intend, and use it only on texts like these."
        )


def _metrics(rows: Rows) -> list[str]:
    return [name for name in _METRIC_NAMES if not (rows.only_flagged and name == "macro_f1")]


def _with_interval(estimate: Estimate, sign: str = "") -> str:
    value, low, high = (f"{100 * number:{sign}.1f}" for number in estimate)
    return f"{value} ({low} to {high})"


def _table_row(heading: str, *cells: str) -> str:
    return (f"  {heading:<11}" + "".join(f"{cell:<25}" for cell in cells)).rstrip()
