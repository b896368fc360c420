"""Chooses the development sets that calibrate each label and set its threshold."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from biasly.detect.labels import Label
from biasly.errors import BiaslyError
from biasly.lab.config.experiment import Experiment
from biasly.lab.data.splits import Corpora, prepared
from biasly.lab.tasks.base import Task


class DevSets(NamedTuple):
    corpora: Corpora
    by_label: Mapping[Label, Sequence[str]]  # a label that has no corpus here is not exported


def choose_dev_sets(experiment: Experiment, task: Task, dev: Corpora) -> DevSets:
    """A label gets those that the experiment names for it, or else all that are trained on."""
    config, labelled, by_label = experiment.export, prepared(dev, dev, task.prepare), {}
    for label in filter(task.heads.__contains__, task.labels):
        names = config.judged_on.get(label, list(experiment.corpora))
        usable = [
            name
            for name in names
            if {True, False} <= {row.has(label) for row in labelled.get(name, ())}
        ]
        if label in config.judged_on and usable != names:
            raise BiaslyError(
                f"{min(set(names) - set(usable))} has no development rows with and without "
                f"{label}.\nTake it out of export.judged_on.{label}."
            )
        if usable:
            by_label[label] = usable
    if not by_label:
        raise BiaslyError(
            "No development split has rows with a label and rows without, to set a threshold by.\n"
            "Give more labelled rows, or name a corpus in export.judged_on."
        )
    corpora = {name: labelled[name] for name in chain(*by_label.values())}
    for name in config.max_flagged:
        if not dev.get(name):
            raise BiaslyError(f"{name} has no development split. Take it out of max_flagged.")
        corpora[name] = dev[name]
    return DevSets(dict(sorted(corpora.items())), by_label)
