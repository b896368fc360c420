"""Static int8 quantisation of a graph's linear layers and embedding tables.

A scale taken from the input itself, as in dynamic quantisation, would let a batch's other texts
change a score. One scale serves a whole input, so its channels are smoothed first, as in
SmoothQuant (Xiao et al. 2023). Otherwise a few large channels would leave the rest few levels.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
import onnx_ir as ir
import onnxruntime
from numpy.typing import NDArray
from onnx_ir.passes.common import RemoveUnusedNodesPass

Floats = NDArray[np.float32]

_MIGRATION_STRENGTH = 0.9  # SmoothQuant's alpha
_WEIGHT_LEVELS = 64  # on each side of zero. The full 127 would overflow on processors without VNNI.
_INPUT_LEVELS = 255


class _Linear(NamedTuple):
    weights: Floats  # [inputs, outputs]
    bias: ir.Value | None
    output: ir.Value


def quantise(model: ir.Model, texts: Iterable[Sequence[int]]) -> None:
    """`texts` calibrate the range of each layer's input. Anything larger is clipped."""
    by_input: dict[Any, list[_Linear]] = defaultdict(list)
    for node in model.graph:
        if layer := _as_linear(node):
            by_input[node.inputs[0]].append(layer)
    ranges = _ranges(model, [value.name for value in by_input], texts) if by_input else {}
    tape = ir.tape.Tape(model.graph)
    for value in reversed(by_input):  # so that an input is read before it is itself replaced
        _quantise_layers(tape, value, by_input[value], *ranges[value.name])
    for node in list(model.graph):
        if node.op_type == "Gelu":  # a third quicker, and out by far less than the next rounding
            node.attributes["approximate"] = ir.AttrString("approximate", "tanh")
        if node.op_type == "Gather" and (table := _constant(node.inputs[0], 2)) is not None:
            stored = _int8(tape, node.outputs[0].name, table, axis=1, levels=127)
            rows, scales = (tape.op("Gather", [part, node.inputs[1]]) for part in stored)
            rows = tape.op("Cast", [rows], {"to": ir.DataType.FLOAT})
            _replace(node.outputs[0], tape.op("Mul", [rows, scales]))
    RemoveUnusedNodesPass()(model)
    model.graph.sort()
    model.opset_imports.setdefault("com.microsoft", 1)


def _as_linear(node: ir.Node) -> _Linear | None:
    if node.op_type not in ("MatMul", "Gemm") or (weights := _constant(node.inputs[1], 2)) is None:
        return None
    (output,) = node.outputs
    if node.op_type == "Gemm":  # how PyTorch exports a linear layer whose input has two dimensions
        options = {name: option.value for name, option in node.attributes.items()}
        is_plain = options == {"alpha": 1, "beta": 1, "transA": 0, "transB": 1}
        return _Linear(weights.T, node.inputs[2], output) if is_plain and node.inputs[2:] else None
    if [user.op_type for user in output.consumers()] == ["Add"]:
        (add,) = output.consumers()
        if np.shape(_constant(add.inputs[1], 1)) == weights.shape[1:]:
            return _Linear(weights, add.inputs[1], add.outputs[0])
    return _Linear(weights, None, output)


def _quantise_layers(
    tape: ir.tape.Tape, x: ir.Value, layers: Sequence[_Linear], lows: Floats, highs: Floats
) -> None:
    """These layers share the input `x`, whose channels run from `lows` to `highs`."""
    peaks = np.maximum(highs, -lows).clip(1e-3)
    weight_peaks = np.abs(np.hstack([layer.weights for layer in layers])).max(axis=1).clip(1e-3)
    smoothing = peaks**_MIGRATION_STRENGTH / weight_peaks ** (1 - _MIGRATION_STRENGTH)
    low, high = min(0, (lows / smoothing).min()), max(1e-3, (highs / smoothing).max())
    scale = _store(tape, f"{x.name}_scale", np.float32((high - low) / _INPUT_LEVELS))
    zero = _store(tape, f"{x.name}_zero", np.uint8(round(-low / (high - low) * _INPUT_LEVELS)))
    smoothed = tape.op("Mul", [x, _store(tape, f"{x.name}_smoothing", 1 / smoothing)])
    quantised = tape.op("QuantizeLinear", [smoothed, scale, zero])
    for matrix, bias, output in layers:
        weights, scales = _int8(tape, output.name, matrix * smoothing[:, None], 0, _WEIGHT_LEVELS)
        inputs = [quantised, weights, scale, scales, zero, None, bias]
        _replace(output, tape.op("MatMulIntegerToFloat", inputs, domain="com.microsoft"))


def _int8(
    tape: ir.tape.Tape, name: str | None, matrix: Floats, axis: int, levels: int
) -> list[ir.Value]:
    """The rounded matrix, and a scale for each of its columns (axis 0) or rows (axis 1)."""
    scales = np.abs(matrix).max(axis=axis, keepdims=axis == 1).clip(1e-9) / levels
    rounded = np.rint(matrix / scales).astype(np.int8)
    return [_store(tape, f"{name}_int8", rounded), _store(tape, f"{name}_int8_scales", scales)]


def _constant(value: ir.Value | None, dimensions: int) -> Any:
    tensor = value.const_value if value else None
    is_wanted = tensor and tensor.dtype == ir.DataType.FLOAT and len(tensor.shape) == dimensions
    return tensor.numpy() if tensor and is_wanted else None


def _store(tape: ir.tape.Tape, name: str, array: Any) -> ir.Value:
    return tape.initializer(ir.tensor(np.asarray(array)), name)


def _replace(old: ir.Value, new: ir.Value) -> None:
    new.name, new.type, new.shape = old.name, old.type, old.shape
    old.replace_all_uses_with(new, replace_graph_outputs=True)


def _ranges(model: ir.Model, names: list[str], texts: Iterable[Sequence[int]]) -> dict[str, Any]:
    """The lowest and the highest value in each channel of the named values."""
    proto = ir.to_proto(model)
    proto.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # it warns of an input that has a default
    session = onnxruntime.InferenceSession(proto.SerializeToString(), options)
    ranges: dict[str, tuple[Floats, Floats]] = {}
    for tokens in texts:
        ids = np.array([tokens], np.int64)
        values = session.run(names, {"input_ids": ids, "attention_mask": np.ones_like(ids)})
        for name, value in zip(names, values, strict=True):
            rows = np.vstack([value.reshape(-1, value.shape[-1]), *ranges.get(name, ())])
            ranges[name] = rows.min(axis=0), rows.max(axis=0)
    return ranges
