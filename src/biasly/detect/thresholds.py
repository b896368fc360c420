"""Turns scores into labels, and labels into a flag."""

from collections.abc import Iterable, Mapping
from numbers import Real

from biasly.detect.folder import ModelFolder
from biasly.detect.labels import DEFAULT_FLAG_ON, LABELS, Label
from biasly.errors import BiaslyError


class Thresholds:
    """A model's own thresholds, with those that a user has chosen in their place."""

    def __init__(
        self,
        folder: ModelFolder,
        flag_on: tuple[Label, ...],
        chosen: Mapping[Label, float] | None = None,
    ) -> None:
        self.flag_on = flag_on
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
        return Thresholds(self._folder, self.flag_on, self._chosen | floats)

    def labels(self, scores: Mapping[str, float]) -> tuple[Label, ...]:
        reached = {label for label, lowest in self.by_label.items() if scores[label] >= lowest}
        if not reached:
            return ()
        reached |= {self._parents[label] for label in reached}
        return tuple(label for label in self._order if label in reached)

    def flags(self, scores: Mapping[str, float]) -> bool:
        return self.any_flags(self.labels(scores))

    def any_flags(self, labels: Iterable[Label]) -> bool:
        return any(label in self.flag_on for label in labels)


def checked_flag_on(chosen: Iterable[str] | None, folder: ModelFolder) -> tuple[Label, ...]:
    # A model that scores only a child, such as sexism, still sets its parent.
    settable = {name for label, spec in folder.labels.items() for name in (label, spec.parent)}
    known = [label for label in {**LABELS, **folder.labels} if label in settable]
    if chosen is None:
        return tuple(label for label in known if label in DEFAULT_FLAG_ON)
    if isinstance(chosen, str) or not isinstance(chosen, Iterable) or not (given := list(chosen)):
        raise BiaslyError('flag_on takes a list of one label or more, as in ["hate", "threat"].')
    if unknown := [label for label in given if label not in known]:
        raise BiaslyError(
            f'The model has no label "{str(unknown[0])[:40]}" to flag on. '
            f"Its labels are: {', '.join(known)}."
        )
    return tuple(label for label in known if label in given)
