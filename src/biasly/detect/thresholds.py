"""Turns scores into labels."""

from collections.abc import Mapping
from numbers import Real

from biasly.detect.labels import LABELS, Label
from biasly.errors import BiaslyError


def override(defaults: Mapping[Label, float], chosen: Mapping[str, float]) -> dict[Label, float]:
    if not isinstance(chosen, Mapping):
        raise BiaslyError(f'thresholds is {chosen!r}. Give them by label, as in {{"hate": 0.7}}.')
    for label, value in chosen.items():
        if label not in defaults:
            raise BiaslyError(
                f'The model has no label "{label}" to set a threshold for. '
                f"Its labels are: {', '.join(defaults)}."
            )
        if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
            raise BiaslyError(
                f"The threshold for {label} is {value!r}. Give a number from 0 to 1, such as 0.7."
            )
    return {label: float(chosen.get(label, default)) for label, default in defaults.items()}


def labels_of(scores: Mapping[str, float], thresholds: Mapping[Label, float]) -> tuple[Label, ...]:
    reached = {label for label, threshold in thresholds.items() if scores[label] >= threshold}
    if reached & {"racism", "sexism"}:
        reached.add("hate")
    return tuple(label for label in LABELS if label in reached)
