"""Sets how low an early exit's estimates must be for a text to skip the later layers."""

from collections.abc import Sequence
from itertools import chain, compress

import numpy as np
import onnx_ir as ir
from numpy.typing import NDArray

from biasly.detect.folder import BOUNDS, GRAPH
from biasly.detect.labels import Label
from biasly.lab.config.experiment import ExportConfig
from biasly.lab.data.splits import all_rows
from biasly.lab.export.dev_sets import DevSets
from biasly.lab.export.draft import DraftFolder
from biasly.lab.export.thresholds import ScoresByCorpus

_TRIES = 25
_MAX_BOUND = 0.5  # as a share of the label's threshold

Floats = NDArray[np.float64]


def set_bounds(model: ir.Model, bounds: Sequence[Sequence[float]]) -> None:
    """The bounds are the default of an input, which a caller may replace with zeros."""
    value = next(value for value in model.graph.inputs if value.name == BOUNDS)
    value.const_value = ir.tensor(np.array(bounds, np.float32))
    model.graph.register_initializer(value)


def calibrate_exits(
    draft: DraftFolder,
    dev: DevSets,
    full: ScoresByCorpus,
    guarded: Sequence[Label],
    config: ExportConfig,
) -> None:
    """Set how low each exit's estimates must be. `full` has the scores of the whole model."""

    def write(bounds: Sequence[Sequence[float]]) -> None:
        model = ir.load(draft.path / GRAPH)
        set_bounds(model, bounds)
        ir.save(model, draft.path / GRAPH)
        exits = dict(zip(map(str, config.exits), bounds, strict=True))
        draft.update(exits=exits, exit_thresholds=draft.config["thresholds"])

    def as_array(scored: ScoresByCorpus) -> Floats:
        return np.array([[one[label] for label in guarded] for one in chain(*scored.values())])

    thresholds = np.array([draft.config["thresholds"][label] for label in guarded])
    flagged = as_array(full) >= thresholds
    # Only a text that has a label can lose one.
    has_label = np.asarray(flagged.any(axis=1))
    rows, estimates = {"flagged": list(compress(all_rows(dev.corpora), has_label))}, []
    for depth in config.exits:  # every text leaves at a bound of 2, and none at 0
        write([[2 * (other == depth)] * len(guarded) for other in config.exits])
        estimates.append(as_array(draft.score(rows)))
    bounds = fit_bounds(np.stack(estimates), flagged[has_label], thresholds, config.exits_lose)
    write(bounds.tolist())


def fit_bounds(
    estimates: Floats, flagged: NDArray[np.bool_], thresholds: Floats, max_loss: float
) -> Floats:
    """[exits, labels], from [exits, texts, labels]. No label loses over `max_loss` of its flags.

    The exits tend to miss the same texts, so each may have more than an equal part of the loss.
    """
    bounds = np.zeros((len(estimates), len(thresholds)))
    if not flagged.any(axis=0).all():
        return bounds
    for share in np.linspace(0, max_loss, _TRIES):
        reached = [
            np.quantile(estimates[:, own, at], share, axis=1, method="lower")
            for at, own in enumerate(flagged.T)
        ]
        # Scores are rounded, and the graph compares them before that.
        tried = np.minimum(np.transpose(reached) - 1e-4, _MAX_BOUND * thresholds).clip(0)
        leaves = (estimates < tried[:, None]).all(axis=2).any(axis=0)
        if any(leaves[own].mean() > max_loss for own in flagged.T):
            break
        bounds = tried.round(4)
    return bounds
