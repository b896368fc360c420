"""Which development splits speak for each label when a model is exported."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch

from biasly.detect.labels import LABELS, Label
from biasly.errors import BiaslyError
from biasly.lab.config.experiment import Experiment
from biasly.lab.data.example import Example
from biasly.lab.data.splits import Corpora
from biasly.lab.tasks.base import Task


@dataclass(frozen=True)
class Judges:
    corpora: Corpora
    by_label: Mapping[Label, Sequence[str]]  # a label with no judge is not exported
    max_flagged: Mapping[str, float]


def choose_judges(experiment: Experiment, task: Task, dev: Corpora) -> Judges:
    """Those that the experiment names or, for other labels, every corpus that it trains on."""
    settings = experiment.export
    dev = {
        name: rows if name in settings.max_flagged else list(filter(None, map(task.admit, rows)))
        for name, rows in dev.items()
    }
    scored, by_label = task.scores(torch.zeros(1, task.outputs)), {}
    for label in (label for label in LABELS if label in scored):
        names = settings.judged_on.get(label, list(experiment.corpora))
        able = [name for name in names if _has_both_classes(dev.get(name, ()), label)]
        if label in settings.judged_on and able != names:
            unable = next(name for name in names if name not in able)
            raise BiaslyError(
                f"{unable} has no development rows with and without {label}.\n"
                f"Take it out of export.judged_on.{label}."
            )
        if able:
            by_label[label] = able
    if not by_label:
        raise BiaslyError(
            "No development split has rows with a label and rows without, to set a threshold by.\n"
            "Give more labelled rows, or name a corpus in export.judged_on."
        )
    for name in settings.max_flagged:
        if name not in dev:
            raise BiaslyError(f"{name} has no development split. Take it out of max_flagged.")
    wanted = {name for names in by_label.values() for name in names} | set(settings.max_flagged)
    return Judges({name: dev[name] for name in sorted(wanted)}, by_label, settings.max_flagged)


def _has_both_classes(rows: Sequence[Example], label: Label) -> bool:
    return len({share >= 0.5 for row in rows if (share := getattr(row, label)) is not None}) == 2
