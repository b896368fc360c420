"""What a model learns to say, by the name that an experiment gives in `task`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from biasly.errors import BiaslyError
from biasly.lab.config.experiment import TaskName
from biasly.lab.data.example import Example
from biasly.lab.tasks.base import Task
from biasly.lab.tasks.hashtags import Hashtags
from biasly.lab.tasks.mlm import MaskedWords
from biasly.lab.tasks.multiclass import Kinds
from biasly.lab.tasks.multilabel import Labels
from biasly.lab.tasks.ordinal import CLASS_OF_SCORE, Graded

_TASKS: dict[str, Any] = {
    "labels": Labels,
    "kinds": Kinds,
    "hashtags": Hashtags,
    "mlm": MaskedWords,
    **dict.fromkeys(CLASS_OF_SCORE, Graded),
}


def task_for(name: TaskName, rows: Sequence[Example]) -> Task:
    """Its classes may depend on the training rows."""
    has_votes = any(row.votes for row in rows)
    if name in CLASS_OF_SCORE and name != "binary" and not has_votes:
        raise BiaslyError(
            f'The task "{name}" needs annotators\' scores, as hatexplain and a BiasCorp table '
            "have.\nFor plain labels, give: --set task=kinds"
        )
    task: Task = (Kinds if name == "binary" and not has_votes else _TASKS[name]).of(name, rows)
    found = {task.kind(admitted) for row in rows if (admitted := task.admit(row))} - {None}
    if len(found) < (1 if name == "mlm" else 2):
        wanted = {
            "hashtags": "two hashtags, each in five rows",
            "mlm": "texts of two words or more",
        }
        raise BiaslyError(
            f'The task "{name}" needs {wanted.get(name, "two classes or more")} among the '
            f"training rows, which number {len(rows):,}.\nAdd some, or check the labels' column."
        )
    return task


def described(task: Task) -> dict[str, Any]:
    return {"reads": type(task).__name__, **asdict(task)}


def from_description(description: dict[str, Any]) -> Task:
    kind = next(kind for kind in _TASKS.values() if kind.__name__ == description["reads"])
    task: Task = kind(description["name"], description["classes"], description["labels"])
    return task
