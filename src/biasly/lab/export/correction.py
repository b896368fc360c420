"""Leaves two constants in a graph, which `biasly adapt` overwrites in a copy of the file.

One is a correction to the head, of zeros. The other is how many of the features that it reads come
out of the graph. That is none, so ordinary scoring does not carry them through the branches.
"""

import numpy as np
import onnx_ir as ir

from biasly.detect.folder import CORRECTION, FEATURE_COUNT


def make_adaptable(model: ir.Model, outputs: int, shape: tuple[int, int], width: int) -> None:
    """The graph's outputs are those that `add_branches` takes, with the features last of its own.

    Its result has `width` columns before the features. The exits' estimates are padded to match.
    """
    graph, tape = model.graph, ir.tape.Tape(model.graph)
    correction = next(value for value in graph.inputs if value.name == CORRECTION)
    graph.inputs.remove(correction)
    correction.const_value = ir.tensor(np.zeros(shape, np.float32))
    graph.register_initializer(correction)

    def constant(number: int) -> ir.Value:
        return tape.op("Constant", [], {"value": ir.tensor(np.array([number], np.int64))})

    count = tape.initializer(ir.tensor(np.zeros(1, np.int64)), FEATURE_COUNT)
    zero, axis = constant(0), constant(2)
    extra = tape.op("Add", [count, constant(width - shape[1])])
    pads = tape.op("Concat", [zero, extra], {"axis": 0})
    for at in range(outputs + 2, len(graph.outputs) - 1, 3):
        graph.outputs[at] = _as_output(tape.op("Pad", [graph.outputs[at], pads, None, axis]))

    whole = graph.outputs.pop()
    uses, end = list(whole.uses()), tape.op("Add", [count, constant(width)])
    result = tape.op("Slice", [whole, zero, end, axis])
    for node, index in uses:
        node.replace_input_with(index, result)
    if len(graph.outputs) > outputs:
        graph.outputs.append(_as_output(result))
    graph.outputs[outputs - 1].shape = ir.Shape(["texts", "tokens", FEATURE_COUNT])
    graph.sort()


def _as_output(value: ir.Value) -> ir.Value:
    value.dtype = ir.DataType.FLOAT
    return value
