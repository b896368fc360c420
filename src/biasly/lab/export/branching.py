"""Rewrites a graph so that each text stops at the first exit that finds it clearly harmless.

One branch follows the first exit, and holds a chain of branches for the later ones. They nest no
deeper, since ONNX Runtime packs weights ahead only from a product's own graph or the one around it,
and keeps another copy of them for each level that they are nested in.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import onnx_ir as ir
from onnx_ir.passes.common import NameFixPass, RemoveUnusedNodesPass
from onnx_ir.tape import Tape

Copies = dict[Any, Any]


class _Exit(NamedTuple):
    states: ir.Value
    goes_on: ir.Value
    estimate: ir.Value


class _Progress(NamedTuple):
    result: ir.Value  # for every text, from the last exit that it reached
    rows: ir.Value  # [texts that go on, 1]: their places in the batch
    states: ir.Value  # of those texts


def add_branches(model: ir.Model, outputs: int, carried: Sequence[ir.Value]) -> None:
    """The graph's first `outputs` outputs are its own, and the rest are removed here.

    Each exit has three: the hidden states there, which texts go on, and the exit's estimate of the
    result. The last is the whole model's result, from which the graph's own outputs are computed.
    The `carried` values have a row for each text, and a branch takes its rows from them.
    """
    graph, nodes = model.graph, list(model.graph)
    *values, result = graph.outputs[outputs:]
    for value in (*values, result):
        graph.outputs.remove(value)
    exits = [_Exit(*values[at : at + 3]) for at in range(0, len(values), 3)]
    top, later = Tape(graph), Tape()
    first = _copy(nodes, top, {})

    def stage(tape: Tape, at: int, so_far: Sequence[ir.Value]) -> Sequence[ir.Value]:
        """From one exit to the next. After the last, only the result is left."""
        scored, rows, states = so_far
        given = {
            value: tape.op("GatherND", [first.get(value, value), rows])
            for value in (*graph.inputs[:2], *carried)
        }
        copies = _copy(nodes, tape, given | {exits[at].states: states})
        if at + 1 == len(exits):
            return [tape.op("ScatterND", [scored, rows, copies[result]])]
        reached = _Exit(*(copies[value] for value in exits[at + 1]))
        kept = _rows(tape, reached.goes_on)
        return _Progress(
            tape.op("ScatterND", [scored, rows, reached.estimate]),
            tape.op("GatherND", [rows, kept]),
            tape.op("GatherND", [reached.states, kept]),
        )

    states, goes_on, estimate = (first[value] for value in exits[0])
    rows = _rows(top, goes_on)
    so_far = stage(later, 0, _Progress(estimate, rows, later.op("GatherND", [states, rows])))
    for at in range(1, len(exits)):
        tape = Tape()
        made = stage(tape, at, so_far)
        so_far = _if_any(later, so_far[1], _subgraph(tape, made), so_far[: len(made)])
    branch = _subgraph(later, so_far)
    (branched,) = _if_any(top, rows, branch, [estimate])
    result.replace_all_uses_with(branched)
    graph.sort()
    RemoveUnusedNodesPass()(model)
    NameFixPass()(model)
    # ONNX Runtime may refuse a name that a branch shares with any other part of the graph.
    nested = (node for node in graph.all_nodes() if node.graph is not graph)
    for number, value in enumerate(value for node in nested for value in node.outputs):
        value.name = f"in_branch_{number}"
    for name, value in list(graph.initializers.items()):
        is_deep = all(node.graph not in (graph, branch) for node in value.consumers())
        if is_deep and not value.is_graph_input():
            branch.register_initializer(graph.initializers.pop(name))


def _copy(nodes: Sequence[ir.Node], tape: Tape, given: Copies) -> Copies:
    """Each value's copy, unless it is given. Those that go unused are pruned later."""
    copies = dict(given)
    for node in nodes:
        inputs = [copies.get(value, value) for value in node.inputs]
        made = tape.op_multi_out(
            node.op_type, inputs, node.attributes, num_outputs=len(node.outputs), domain=node.domain
        )
        for original, copy in zip(node.outputs, made, strict=True):
            copies.setdefault(original, copy)
    return copies


def _rows(tape: Tape, chosen: ir.Value) -> ir.Value:
    return tape.op("Transpose", [tape.op("NonZero", [chosen])])


def _if_any(
    tape: Tape, rows: ir.Value, then: ir.Graph, otherwise: Sequence[ir.Value]
) -> Sequence[ir.Value]:
    skip = Tape()
    unchanged = _subgraph(skip, [skip.op("Identity", [value]) for value in otherwise])
    has_rows = tape.op("Cast", [tape.op("Size", [rows])], {"to": ir.DataType.BOOL})
    branches = {"then_branch": then, "else_branch": unchanged}
    return tape.op_multi_out("If", [has_rows], branches, num_outputs=len(otherwise))


def _subgraph(tape: Tape, outputs: Sequence[ir.Value]) -> ir.Graph:
    types = ir.DataType.FLOAT, ir.DataType.INT64, ir.DataType.FLOAT  # those of `_Progress`
    for value, dtype in zip(outputs, types, strict=False):
        value.dtype = dtype
    return ir.Graph([], outputs, nodes=tape.nodes, name="branch")
