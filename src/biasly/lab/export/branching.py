"""Rewrites a graph so that each text stops at the first exit that finds it clearly harmless."""

from collections.abc import Sequence
from typing import Any

import onnx_ir as ir
from onnx_ir.passes.common import NameFixPass, RemoveUnusedNodesPass


def add_branches(model: ir.Model, outputs: int, carried: Sequence[ir.Value]) -> None:
    """The graph's first `outputs` outputs are its own, and the rest are removed here.

    Each exit has three: the hidden states there, which texts go on, and the exit's estimate of the
    result. The last is the whole model's result, from which the graph's own outputs are computed.
    The `carried` values have a row for each text, and a branch takes its rows from them.
    """
    graph, nodes = model.graph, list(model.graph)
    *exits, result = graph.outputs[outputs:]
    for value in (*exits, result):
        graph.outputs.remove(value)

    def stage(tape: ir.tape.Tape, copies: dict[Any, Any], later: list[ir.Value]) -> ir.Value:
        """The result for the texts that have come this far, whose values are in `copies`."""
        # All are copied, and those that this stage does not use are pruned below.
        for node in nodes:
            inputs = [copies.get(value, value) for value in node.inputs]
            made = tape.op_multi_out(
                node.op_type,
                inputs,
                node.attributes,
                num_outputs=len(node.outputs),
                domain=node.domain,
            )
            for original, copy in zip(node.outputs, made, strict=True):
                copies.setdefault(original, copy)
        if not later:
            return tape.op("Identity", [copies[result]])
        (states, goes_on, estimate), deeper, done = later[:3], ir.tape.Tape(), ir.tape.Tape()
        indices = tape.op("NonZero", [copies[goes_on]])
        rows = deeper.op("Transpose", [indices])
        gathered = {
            value: deeper.op("GatherND", [copies.get(value, value), rows])
            for value in (*graph.inputs[:2], *carried, states)
        }
        deeper.op("ScatterND", [copies[estimate], rows, stage(deeper, gathered, later[3:])])
        done.op("Identity", [copies[estimate]])
        any_goes_on = tape.op("Cast", [tape.op("Size", [indices])], {"to": ir.DataType.BOOL})
        branches = {"then_branch": _subgraph(deeper), "else_branch": _subgraph(done)}
        return tape.op("If", [any_goes_on], branches)

    branched = stage(ir.tape.Tape(graph), {}, exits)
    result.replace_all_uses_with(branched)
    graph.sort()
    RemoveUnusedNodesPass()(model)
    NameFixPass()(model)
    # ONNX Runtime may refuse a name that a branch shares with any other part of the graph.
    nested = (node for node in graph.all_nodes() if node.graph is not graph)
    for number, value in enumerate(value for node in nested for value in node.outputs):
        value.name = f"in_branch_{number}"
    _move_weights_into_branches(graph)


def _move_weights_into_branches(graph: ir.Graph) -> None:
    """ONNX Runtime packs a nested branch's own weights once, and outer ones at every product."""
    for value in list(graph.initializers.values()):
        user, *others = {node.graph for node in value.consumers()} or {graph}
        if user is not None and user is not graph and not others and not value.is_graph_input():
            del graph.initializers[str(value.name)]
            user.register_initializer(value)


def _subgraph(tape: ir.tape.Tape) -> ir.Graph:
    (result,) = tape.nodes[-1].outputs
    result.dtype = ir.DataType.FLOAT
    return ir.Graph([], [result], nodes=tape.nodes, name="branch")
