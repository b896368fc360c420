"""Every run that a comparison needs, each checked before any is trained."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from biasly.errors import BiaslyError
from biasly.lab.config.experiment import Experiment
from biasly.lab.config.loading import load_experiment, parse_value, parse_values

_MAX_RUNS = 5000


class Entry(NamedTuple):
    """One line of the comparison."""

    experiment: str
    swept: str  # its values of the swept settings, if there are any

    def __str__(self) -> str:
        return f"{self.experiment} {self.swept}".rstrip()


def plan(
    paths: Sequence[Path],
    data: Path | None,
    changes: Mapping[str, str],
    sweeps: Mapping[str, str],
    seeds: int,
    folds: int | None,
) -> dict[Entry, list[Experiment]]:
    """For each line of the table, the runs that it is the mean of."""
    choices = [[(name, value) for value in _values(text)] for name, text in sweeps.items()]
    if len(paths) * seeds * (folds or 1) * prod(map(len, choices)) > _MAX_RUNS:
        raise BiaslyError(f"That is over {_MAX_RUNS:,} runs. Sweep fewer values at a time.")
    splits = [{"split.folds": folds, "split.fold": fold + 1} for fold in range(folds or 0)] or [{}]
    stems_differ = len({path.stem for path in paths}) == len(set(paths))
    entries = {}
    for path, swept in product(paths, product(*choices)):
        chosen = {**parse_values(changes), **dict(swept)}
        first = load_experiment(path, chosen, data).training.seed
        name = path.stem if stems_differ else str(path)
        entries[Entry(name, " ".join(f"{key}={value}" for key, value in swept))] = [
            load_experiment(path, {**chosen, **split, "training.seed": first + seed}, data)
            for seed, split in product(range(seeds), splits)
        ]
    return entries


def _values(text: str) -> list[Any]:
    listed = parse_value(f"[{text}]")
    values = (
        listed
        if isinstance(listed, list)
        else [parse_value(one.strip()) for one in text.split(",")]
    )
    if not values:
        raise BiaslyError("--sweep needs values, as in: training.learning_rate=1e-4,1e-3")
    return values
