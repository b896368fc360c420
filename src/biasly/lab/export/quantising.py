"""Turns a graph's weights to int8, with a fixed scale for each product's input.

A scale taken from the input itself, as dynamic quantisation does, would let a batch's other texts
change a score. One scale serves a whole matrix, so its channels are evened out first, as
SmoothQuant does (Xiao et al. 2023). Otherwise a few large ones would leave the rest a few steps.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

Floats = NDArray[np.float32]

_SHARE = 0.9  # of a channel's excess that moves into the weights
_WEIGHT_STEPS = 64  # each way. The full 127 would overflow on processors without VNNI.
_BYTE = 255


def quantise(model: onnx.ModelProto, texts: Iterable[Sequence[int]]) -> None:
    """`texts` show how large each input gets. Anything larger is clipped."""
    _spell_out_gemms(model.graph)
    editor = _Editor(model.graph)
    products = [node for node in model.graph.node if editor.has_matrix(node, "MatMul", 1)]
    ranges = _ranges(model, list(dict.fromkeys(node.input[0] for node in products)), texts)
    for name, (lows, highs) in ranges.items():
        editor.multiply_in_int8([node for node in products if node.input[0] == name], lows, highs)
    for node in model.graph.node:
        if editor.has_matrix(node, "Gather", 0):
            editor.look_up_in_int8(node)
    editor.finish()
    if not any(opset.domain == "com.microsoft" for opset in model.opset_import):
        model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _spell_out_gemms(graph: onnx.GraphProto) -> None:
    """PyTorch writes a linear layer over plain rows as one Gemm, with its weights transposed."""
    constants, nodes = {tensor.name: tensor for tensor in graph.initializer}, []
    for node in graph.node:
        options = {option.name: helper.get_attribute_value(option) for option in node.attribute}
        is_linear = options == {"alpha": 1, "beta": 1, "transA": 0, "transB": 1}
        if node.op_type == "Gemm" and is_linear and len(node.input) == 3:
            (rows, weights, bias), (name,) = node.input, node.output
            if weights in constants:
                turned = numpy_helper.to_array(constants[weights]).T
                graph.initializer.append(numpy_helper.from_array(turned, f"{name}_turned"))
                nodes += [
                    helper.make_node("MatMul", [rows, f"{name}_turned"], [f"{name}_unbiased"]),
                    helper.make_node("Add", [f"{name}_unbiased", bias], [name]),
                ]
                continue
        nodes.append(node)
    del graph.node[:]
    graph.node.extend(nodes)


class _Editor:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self._graph = graph
        self._constants = {tensor.name: tensor for tensor in graph.initializer}
        self._readers: defaultdict[str, list[NodeProto]] = defaultdict(list)
        for node in graph.node:
            for name in node.input:
                self._readers[name].append(node)
        self._instead: dict[str, list[NodeProto]] = {}  # by the output of the node that they oust

    def has_matrix(self, node: NodeProto, kind: str, place: int) -> bool:
        tensor = self._constants.get(node.input[place]) if node.op_type == kind else None
        return (
            tensor is not None and tensor.data_type == TensorProto.FLOAT and len(tensor.dims) == 2
        )

    def multiply_in_int8(self, products: Sequence[NodeProto], lows: Floats, highs: Floats) -> None:
        """These products share their input."""
        name = products[0].input[0]
        matrices = [numpy_helper.to_array(self._constants[node.input[1]]) for node in products]
        peaks, weight_peaks = np.maximum(highs, -lows), np.abs(np.hstack(matrices)).max(axis=1)
        excess = peaks.clip(1e-3) ** _SHARE / weight_peaks.clip(1e-3) ** (1 - _SHARE)
        low, high = min(0, (lows / excess).min()), max(1e-3, (highs / excess).max())
        step = self._add(f"{name}_step", np.float32((high - low) / _BYTE))
        zero = self._add(f"{name}_zero", np.uint8(round(-low / (high - low) * _BYTE)))
        evener = self._add(f"{name}_evener", 1 / excess)
        before = [
            helper.make_node("Mul", [name, evener], [f"{name}_even"]),
            helper.make_node("QuantizeLinear", [f"{name}_even", step, zero], [f"{name}_bytes"]),
        ]
        for node, matrix in zip(products, matrices, strict=True):
            weights, steps = self._bytes(node.output[0], matrix * excess[:, None], 0, _WEIGHT_STEPS)
            inputs, outputs = [f"{name}_bytes", weights, step, steps, zero], node.output
            if adding := self._bias_after(node, matrix.shape[1]):
                inputs, outputs = [*inputs, "", adding.input[1]], adding.output
                self._instead[adding.output[0]] = []
            fused = helper.make_node(
                "MatMulIntegerToFloat", inputs, outputs, domain="com.microsoft"
            )
            self._instead[node.output[0]], before = [*before, fused], []

    def look_up_in_int8(self, node: NodeProto) -> None:
        """Each row of the table has its own scale."""
        (name,), rows = node.output, node.input[1]
        table = numpy_helper.to_array(self._constants[node.input[0]])
        weights, steps = self._bytes(name, table, 1, 127)
        self._instead[name] = [
            helper.make_node("Gather", [weights, rows], [f"{name}_rounded"]),
            helper.make_node("Gather", [steps, rows], [f"{name}_scales"]),
            helper.make_node("Cast", [f"{name}_rounded"], [f"{name}_cast"], to=TensorProto.FLOAT),
            helper.make_node("Mul", [f"{name}_cast", f"{name}_scales"], [name]),
        ]

    def finish(self) -> None:
        nodes = [new for old in self._graph.node for new in self._instead.get(old.output[0], [old])]
        used = {name for node in nodes for name in node.input}
        constants = [tensor for name, tensor in self._constants.items() if name in used]
        del self._graph.node[:], self._graph.initializer[:]
        self._graph.node.extend(nodes)
        self._graph.initializer.extend(constants)

    def _bias_after(self, product: NodeProto, width: int) -> NodeProto | None:
        readers = self._readers[product.output[0]]
        if [reader.op_type for reader in readers] != ["Add"]:
            return None
        bias = self._constants.get(readers[0].input[1])
        return readers[0] if bias and list(bias.dims) == [width] else None

    def _bytes(self, name: str, matrix: Floats, axis: int, most: int) -> tuple[str, str]:
        steps = np.abs(matrix).max(axis=axis, keepdims=axis == 1).clip(1e-9) / most
        rounded = np.rint(matrix / steps).astype(np.int8)
        return self._add(f"{name}_weights", rounded), self._add(f"{name}_weight_steps", steps)

    def _add(self, name: str, value: np.generic | NDArray[np.generic]) -> str:
        self._constants[name] = numpy_helper.from_array(np.asarray(value), name)
        return name


def _ranges(
    model: onnx.ModelProto, names: Sequence[str], texts: Iterable[Sequence[int]]
) -> dict[str, tuple[Floats, Floats]]:
    """The lowest and the highest value in each channel."""
    ranges: dict[str, tuple[Floats, Floats]] = {}
    for name, value in _values(model, names, texts) if names else ():
        rows = np.vstack([value.reshape(-1, value.shape[-1]), *ranges.get(name, ())])
        ranges[name] = rows.min(axis=0), rows.max(axis=0)
    return ranges


def _values(
    model: onnx.ModelProto, names: Sequence[str], texts: Iterable[Sequence[int]]
) -> Iterator[tuple[str, Floats]]:
    opened = deepcopy(model)
    opened.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # it warns of an input that has a default
    session = onnxruntime.InferenceSession(opened.SerializeToString(), options)
    for tokens in texts:
        ids = np.array([tokens], np.int64)
        values = session.run(names, {"input_ids": ids, "attention_mask": np.ones_like(ids)})
        yield from zip(names, values, strict=True)
