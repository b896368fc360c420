"""Rearranges a graph so that it stops at the first exit that finds its text plainly harmless."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from biasly.detect.folder import BOUNDS

LEAVES = "leaves"


def at_exit(name: str, number: int) -> str:
    return f"{name}_at_exit_{number}"


def branch(model: onnx.ModelProto, names: Sequence[str], exits: int) -> None:
    """`model` gives each of `names` at every exit and at its end, and whether it leaves at each."""
    graph, kinds = model.graph, {output.name: output for output in model.graph.output}

    def part(nodes: list[onnx.NodeProto], number: int, side: str) -> onnx.GraphProto:
        # A branch may not give a value from outside as it is.
        copies = [f"{name}_{side}_{number}" for name in names]
        if side == "left" or number == exits:
            given = [at_exit(name, number) for name in names]
            own = _needed(nodes, given)
            own += [
                helper.make_node("Identity", [a], [b]) for a, b in zip(given, copies, strict=True)
            ]
        else:
            own = stage(nodes, number, copies)
        outputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in copies]
        return helper.make_graph(own, f"{side}_{number}", [], outputs)

    def stage(
        nodes: list[onnx.NodeProto], number: int, gives: Sequence[str]
    ) -> list[onnx.NodeProto]:
        condition = at_exit(LEAVES, number)
        own = _needed(nodes, [condition])
        taken = {node.output[0] for node in own}
        rest = [node for node in nodes if node.output[0] not in taken]
        sides = {
            "then_branch": part(rest, number, "left"),
            "else_branch": part(rest, number + 1, "stayed"),
        }
        return [*own, helper.make_node("If", [condition], gives, **sides)]

    nodes = stage(list(graph.node), 0, names)
    outputs = [helper.make_value_info(name, kinds[at_exit(name, exits)].type) for name in names]
    del graph.node[:], graph.output[:], graph.value_info[:]
    graph.node.extend(nodes)
    graph.output.extend(outputs)


def set_bounds(path: Path, bounds: Sequence[Sequence[float]]) -> None:
    """They are the default of an input, which a caller may replace with zeros."""
    model = onnx.load(path)
    others = [tensor for tensor in model.graph.initializer if tensor.name != BOUNDS]
    del model.graph.initializer[:]
    default = numpy_helper.from_array(np.array(bounds, np.float32), BOUNDS)
    model.graph.initializer.extend([*others, default])
    onnx.save(model, path)


def _needed(nodes: Sequence[onnx.NodeProto], outputs: Iterable[str]) -> list[onnx.NodeProto]:
    wanted, needed = set(outputs), []
    for node in reversed(nodes):
        if wanted.intersection(node.output):
            wanted.update(filter(None, node.input))
            needed.append(node)
    return needed[::-1]
