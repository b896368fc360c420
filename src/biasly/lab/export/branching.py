"""Rearranges a graph so that each text stops at the first exit that finds it plainly harmless."""

from collections.abc import Collection, Iterable, Sequence
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper
from onnx.helper import make_node

from biasly.detect.folder import BOUNDS

_FOUND = "found"  # [texts, values]: the whole model's result, from which every output is made
_GIVEN = ("input_ids", "attention_mask")


class _Exit(NamedTuple):
    states: str  # all that the later layers need of the earlier
    stays: str  # [texts], true for those that go on
    guess: str  # what stands in for the result


def opened_names(exits: int) -> list[str]:
    """For the outputs that `branch` needs, after the model's own."""
    return [*(name for number in range(exits) for name in _exit(number)), _FOUND]


def branch(model: onnx.ModelProto, exits: int) -> None:
    graph, nodes = model.graph, list(model.graph.node)

    def stage(number: int, given: dict[str, str], result: str) -> list[NodeProto]:
        """From the texts that have come this far, whose values have the names in `given`."""
        wanted = _exit(number) if number < exits else (_FOUND,)
        own = _needed(nodes, wanted, given)
        local = given | {name: f"{name}_in_{number}" for node in own for name in node.output}
        own = [_renamed(node, local) for node in own]
        if number == exits:
            return [*own, make_node("Identity", [local[_FOUND]], [result])]
        states, stays, guess = _exit(number)
        places, rows, count, some, deeper, mixed, kept = (
            f"{name}_at_{number}" for name in "places rows count some deeper mixed kept".split()
        )
        staying = {name: f"{name}_past_{number}" for name in (*_GIVEN, states)}
        going_on = [
            make_node("Transpose", [places], [rows]),
            *(make_node("GatherND", [local[name], rows], [new]) for name, new in staying.items()),
            *stage(number + 1, staying, deeper),
            make_node("ScatterND", [local[guess], rows, deeper], [mixed]),
        ]
        sides = {
            "then_branch": _subgraph(going_on),
            "else_branch": _subgraph([make_node("Identity", [local[guess]], [kept])]),
        }
        return [
            *own,
            make_node("NonZero", [local[stays]], [places]),
            make_node("Size", [places], [count]),
            make_node("Cast", [count], [some], to=TensorProto.BOOL),
            make_node("If", [some], [result], **sides),
        ]

    del graph.output[-len(opened_names(exits)) :]
    scoring = _needed(nodes, [output.name for output in graph.output], [_FOUND])
    branched = [*stage(0, {name: name for name in _GIVEN}, _FOUND), *map(deepcopy, scoring)]
    del graph.node[:]
    graph.node.extend(branched)


def set_bounds(path: Path, bounds: Sequence[Sequence[float]]) -> None:
    """They are the default of an input, which a caller may replace with zeros."""
    model = onnx.load(path)
    others = [tensor for tensor in model.graph.initializer if tensor.name != BOUNDS]
    del model.graph.initializer[:]
    default = numpy_helper.from_array(np.array(bounds, np.float32), BOUNDS)
    model.graph.initializer.extend([*others, default])
    onnx.save(model, path)


def _exit(number: int) -> _Exit:
    return _Exit(*(f"{name}_{number}" for name in _Exit._fields))


def _needed(
    nodes: Sequence[NodeProto], outputs: Iterable[str], known: Collection[str]
) -> list[NodeProto]:
    wanted, needed = set(outputs), []
    for node in reversed(nodes):
        if wanted.intersection(node.output).difference(known):
            wanted.update(filter(None, node.input))
            needed.append(node)
    return needed[::-1]


def _renamed(node: NodeProto, names: dict[str, str]) -> NodeProto:
    copy = deepcopy(node)
    copy.name = ""
    copy.input[:] = [names.get(name, name) for name in node.input]
    copy.output[:] = [names[name] for name in node.output]
    return copy


def _subgraph(nodes: Sequence[NodeProto]) -> onnx.GraphProto:
    (name,) = nodes[-1].output
    result = helper.make_tensor_value_info(name, TensorProto.FLOAT, None)
    return helper.make_graph(nodes, name, [], [result])
