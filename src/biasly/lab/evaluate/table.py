"""Runs' metrics as a table, with their mean and standard deviation over seeds and folds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean, stdev
from typing import Any

from biasly.lab.evaluate.grid import Entry
from biasly.lab.evaluate.metrics import Metrics
from biasly.lab.train.runs import Run

HEADINGS = {
    "weighted_f1": "Weighted F1",
    "macro_f1": "Macro F1",
    "f1": "F1",
    "accuracy": "Accuracy",
    "auroc": "AUROC",
    "perplexity": "Perplexity",
}


@dataclass(frozen=True)
class Summary:
    name: str
    runs: int
    mean: Mapping[str, float]
    deviation: Mapping[str, float]  # empty for a single run
    parameters: int | None = None
    paper: Mapping[str, Any] = field(default_factory=dict)
    chosen: Mapping[str, int] = field(default_factory=dict)  # runs that a sweep's values won


def summarise(entries: Mapping[Entry, Sequence[Run]]) -> list[Summary]:
    lines = []
    baselines: dict[tuple[float, ...], Summary] = {}
    for name, runs in entries.items():
        metrics = [run.metrics() for run in runs]
        paper = runs[0].experiment.paper.model_dump(exclude_defaults=True)
        parameters = metrics[0]["parameters"]
        lines.append(Summary(str(name), len(runs), *_mean_and_std(metrics), parameters, paper))
        if "majority" in metrics[0]:
            mean, _ = _mean_and_std([one["majority"] for one in metrics])
            same = tuple(round(value, 9) for value in mean.values())
            baseline = Summary(f"majority class, as for {name}", len(runs), mean, {})
            baselines.setdefault(same, baseline)
    swept = dict.fromkeys(entry.experiment for entry in entries if entry.swept)
    return [*lines, *baselines.values(), *(_best_of_sweep(name, entries) for name in swept)]


def _best_of_sweep(name: str, entries: Mapping[Entry, Sequence[Run]]) -> Summary:
    """Each seed and fold chooses by its own development rows, as in nested cross-validation."""
    candidates = {entry.swept: runs for entry, runs in entries.items() if entry.experiment == name}
    select = next(iter(candidates.values()))[0].experiment.training.select

    def dev_score(run: Run) -> float:
        metrics = run.metrics()
        epoch = metrics["epochs"][metrics["epoch"] - 1]
        # Settings such as class_weights change the loss's scale, so AUROC stands in for it.
        key = "auroc" if select == "loss" else select
        return float(epoch[key] if "auroc" in epoch else -epoch["perplexity"])

    winners = [
        max(zip(candidates, runs, strict=True), key=lambda pair: dev_score(pair[1]))
        for runs in zip(*candidates.values(), strict=True)
    ]
    spread = _mean_and_std([run.metrics() for _, run in winners])
    chosen = dict(Counter(swept for swept, _ in winners).most_common())
    return Summary(f"{name}, best on development rows", len(winners), *spread, chosen=chosen)


def notes(lines: Sequence[Summary]) -> list[str]:
    return [
        *(f"{line.name}: {line.paper['note']}" for line in lines if "note" in line.paper),
        *(
            f"{line.name}: {swept}, in {count} of {line.runs} runs."
            for line in lines
            for swept, count in line.chosen.items()
        ),
    ]


def cells(lines: Sequence[Summary]) -> list[list[str]]:
    """The headings, then a row for each line. A column that none of them fills is left out."""
    columns = {"Experiment": [line.name for line in lines]}
    for key, heading in HEADINGS.items():
        columns[heading] = [
            " ± ".join(
                _format(key, part[key]) for part in (line.mean, line.deviation) if key in part
            )
            for line in lines
        ]
        columns[f"Paper's {heading}"] = [
            _format(key, line.paper[key]) if key in line.paper else "" for line in lines
        ]
    columns["Parameters"] = [f"{line.parameters:,}" if line.parameters else "" for line in lines]
    columns["Runs"] = [str(line.runs) if line.parameters or line.chosen else "" for line in lines]
    filled = [[heading, *column] for heading, column in columns.items() if any(column)]
    return [list(row) for row in zip(*filled, strict=True)]


def as_text(lines: Sequence[Summary]) -> str:
    """A Markdown table, which reads well in a terminal too."""
    heading, *rows = cells(lines)
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
    ruled = [heading, ["-" * width for width in widths], *rows]
    table = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in ruled]
    return "\n\n".join(["\n".join(table), *notes(lines)])


def describe(metrics: Metrics) -> str:
    """One run's metrics, as lines to print."""
    majority, bundled = metrics.get("majority", {}), metrics.get("bundled") or {}
    best = f"Epoch {metrics['epoch']} was best. " if len(metrics["epochs"]) > 1 else ""
    lines = [f"{best}On the {metrics['rows']['test']:,} held-out rows:"]

    def beside(key: str, others: Mapping[str, Mapping[str, float]]) -> str:
        given = [f"{name}: {_format(key, one[key])}" for name, one in others.items() if key in one]
        return f"   ({', '.join(given)})" if given else ""

    for key in (key for key in HEADINGS if key in metrics):
        others = beside(key, {"bundled model": bundled, "majority class": majority})
        lines.append(f"  {HEADINGS[key]:<13}{_format(key, metrics[key]):>6}{others}")
    if len(aurocs := metrics.get("aurocs", {})) > 1:
        lines.append("Those are means. AUROC for each corpus and label:")
        for name, value in aurocs.items():
            others = beside(name, {"bundled model": bundled.get("aurocs", {})})
            lines.append(f"  {name:<26}{_format('auroc', value)}{others}")
    if bundled and bundled["auroc"] > metrics["auroc"]:
        lines.append("The bundled model ranks these rows better. To build on it, use: biasly adapt")
    elif "bundled" in metrics and not bundled:
        lines.append("The bundled model does not score these classes, so it is not compared.")
    if metrics["duplicates"] and majority:
        lines.append(f"{metrics['duplicates']:,} of those rows repeat a training row.")
        if without := metrics.get("without_duplicates"):
            lines.append(f"Without them, weighted F1 is {100 * without['weighted_f1']:.2f}.")
    return "\n".join(lines)


def _mean_and_std(metrics: Sequence[Metrics]) -> tuple[dict[str, float], dict[str, float]]:
    shared = [key for key in HEADINGS if all(key in one for one in metrics)]
    each = {key: [one[key] for one in metrics] for key in shared}
    return (
        {key: fmean(values) for key, values in each.items()},
        {key: stdev(values) for key, values in each.items() if len(values) > 1},
    )


def _format(key: str, value: float) -> str:
    return f"{value if key == 'perplexity' else 100 * value:.2f}"
