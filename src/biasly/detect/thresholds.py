"""Turns scores into labels."""

from collections.abc import Mapping
from numbers import Real

from biasly.detect.folder import ModelFolder
from biasly.detect.labels import FLAGGING_LABEL, LABELS, Label
from biasly.errors import BiaslyError


class Thresholds:
    """A model's own thresholds, with those that a user has chosen in their place."""

    def __init__(self, folder: ModelFolder, chosen: Mapping[Label, float] | None = None) -> None:
        self._folder, self._chosen = folder, dict(chosen or {})
        self._parents = {label: spec.parent or label for label, spec in folder.labels.items()}
        self._order = list({**LABELS, **folder.labels})
        # A child sets its parent, so it would undo a raised threshold if it did not follow.
        self.by_label = {
            label: self._chosen.get(label, max(default, self._chosen.get(self._parents[label], 0)))
            for label, default in folder.thresholds.items()
        }
        # An early exit could clear a text that the whole model scores above a lowered threshold.
        self.allow_exits = all(
            threshold >= folder.exit_thresholds.get(label, 0)
            for label, threshold in self.by_label.items()
        )

    def overridden(self, chosen: Mapping[Label, float]) -> "Thresholds":
        if not isinstance(chosen, Mapping):
            raise BiaslyError(
                f'thresholds is {chosen!r}. Give them by label, as in {{"hate": 0.7}}.'
            )
        for label, value in chosen.items():
            if label not in self.by_label:
                raise BiaslyError(
                    f'The model has no label "{str(label)[:40]}" to set a threshold for. '
                    f"Its labels are: {', '.join(self.by_label)}."
                )
            if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
                raise BiaslyError(
                    f"The threshold for {label} is {value!r}. "
                    "Give a number from 0 to 1, such as 0.7."
                )
        floats = {label: float(value) for label, value in chosen.items()}
        return Thresholds(self._folder, self._chosen | floats)

    def labels(self, scores: Mapping[str, float]) -> tuple[Label, ...]:
        reached = {label for label, lowest in self.by_label.items() if scores[label] >= lowest}
        reached |= {self._parents[label] for label in reached}
        return tuple(label for label in self._order if label in reached)

    def flags(self, scores: Mapping[str, float]) -> bool:
        return FLAGGING_LABEL in self.labels(scores)
