"""What a model learns to predict, by the name that an experiment gives in `task`."""

from collections.abc import Sequence

from biasly.errors import BiaslyError
from biasly.lab.config.experiment import Experiment
from biasly.lab.data.example import Example
from biasly.lab.tasks.base import Task
from biasly.lab.tasks.hashtags import Hashtags
from biasly.lab.tasks.mlm import MaskedLanguageModelling
from biasly.lab.tasks.multiclass import Multiclass
from biasly.lab.tasks.multilabel import Multilabel
from biasly.lab.tasks.ordinal import CLASS_OF_SCORE, Ordinal

TASKS: dict[str, type[Task]] = {
    "labels": Multilabel,
    "kinds": Multiclass,
    "hashtags": Hashtags,
    "mlm": MaskedLanguageModelling,
    **dict.fromkeys(CLASS_OF_SCORE, Ordinal),
}
_NEEDS = {"hashtags": "two hashtags, each in five rows", "mlm": "texts of two words or more"}


def build_task(experiment: Experiment, rows: Sequence[Example]) -> Task:
    """The task's classes may depend on the training rows."""
    name, task_type = experiment.task, TASKS[experiment.task]
    if task_type is Ordinal and not any(row.votes for row in rows):
        if name != "binary":
            raise BiaslyError(
                f'The task "{name}" needs annotators\' scores, as hatexplain and a BiasCorp table '
                "have.\nFor plain labels, give: --set task=kinds"
            )
        task_type = Multiclass
    task = task_type.from_rows(name, rows, experiment.label_parents)
    found = set(map(task.class_index, filter(None, map(task.prepare, rows)))) - {None}
    if len(found) < (1 if name == "mlm" else 2):
        raise BiaslyError(
            f'The task "{name}" needs {_NEEDS.get(name, "two classes or more")} among the '
            f"training rows, which number {len(rows):,}.\nAdd some, or check the labels' column."
        )
    return task
