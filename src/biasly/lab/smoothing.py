"""Evens out a graph's activations before int8, as SmoothQuant does (Xiao et al. 2023).

One scale serves a whole int8 matrix, so a few large channels leave the others a few coarse steps.
Then the slightest difference between two runtimes tips a rounding, and moves a score.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from copy import deepcopy

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import helper, numpy_helper

_SHARE = 0.9  # of a channel's excess that moves into the weights


def smooth(model: onnx.ModelProto, texts: Iterable[Sequence[int]]) -> None:
    """Shrink each product's large channels, and grow its weights to match."""
    weights = {tensor.name: tensor for tensor in model.graph.initializer}
    uses = Counter(name for node in model.graph.node for name in node.input)
    readers = defaultdict(list)
    for node in model.graph.node:
        # Weights that several layers share, as in ALBERT, cannot suit them all.
        if node.op_type == "MatMul" and node.input[1] in weights and uses[node.input[1]] == 1:
            readers[node.input[0]].append(node)
    for name, peaks in _peaks(model, list(readers), texts).items():
        tensors = [weights[node.input[1]] for node in readers[name]]
        matrices = list(map(numpy_helper.to_array, tensors))
        weight_peaks = np.abs(np.hstack(matrices)).max(axis=1)
        scale = peaks.clip(1e-3) ** _SHARE / weight_peaks.clip(1e-3) ** (1 - _SHARE)
        for node, tensor, matrix in zip(readers[name], tensors, matrices, strict=True):
            tensor.CopyFrom(numpy_helper.from_array(matrix * scale[:, None], tensor.name))
            node.input[0] = f"{name}_even"
        model.graph.initializer.append(numpy_helper.from_array(1 / scale, f"{name}_evener"))
        evening = helper.make_node("Mul", [name, f"{name}_evener"], [f"{name}_even"])
        model.graph.node.insert(list(model.graph.node).index(readers[name][0]), evening)


def _peaks(
    model: onnx.ModelProto, names: Sequence[str], texts: Iterable[Sequence[int]]
) -> dict[str, NDArray[np.float32]]:
    """The largest size of each channel of these values."""
    if not names:
        return {}
    opened = deepcopy(model)
    opened.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # it warns of an input that has a default
    session = onnxruntime.InferenceSession(opened.SerializeToString(), options)
    peaks: dict[str, NDArray[np.float32]] = {}
    for tokens in texts:
        ids = np.array([tokens], np.int64)
        values = session.run(names, {"input_ids": ids, "attention_mask": np.ones_like(ids)})
        for name, value in zip(names, values, strict=True):
            peak = np.abs(value).reshape(-1, value.shape[-1]).max(axis=0)
            peaks[name] = np.maximum(peaks.get(name, peak), peak)
    return peaks
