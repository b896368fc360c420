import numpy as np
import onnx
import onnx_ir as ir
import onnxruntime

from biasly.lab.export.quantising import quantise

IDS = np.arange(20)[None]


def graph(body, **constants):
    model = onnx.parser.parse_model(
        '<ir_version: 10, opset_import: ["": 20]> '
        f"g (int64[m, n] input_ids, int64[m, n] attention_mask) => (float y) {{ {body} }}"
    )
    model.graph.output[0].type.tensor_type.ClearField("shape")
    for name, value in constants.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(value, name))
    return ir.from_proto(model)


def run(model, ids):
    session = onnxruntime.InferenceSession(ir.to_proto(model).SerializeToString())
    return session.run(None, {"input_ids": ids, "attention_mask": ids})[0]


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype("f4")


def relative_error(model):
    exact = run(model, IDS)
    quantise(model, IDS.tolist())
    assert "MatMulIntegerToFloat" in {node.op_type for node in model.graph}
    return np.abs(run(model, IDS) - exact).mean() / np.abs(exact).mean()


def test_one_large_channel_does_not_drown_the_others():
    loud, weights = np.array([100, *[1] * 7], "f4"), normal(8, 8)
    body = "x = Gather(table, input_ids) big = Mul(x, loud) y = MatMul(big, weights)"
    model = graph(body, table=normal(20, 8), loud=loud, weights=weights / loud[:, None])
    assert relative_error(model) < 0.02


def test_layers_may_share_weights_and_a_bias():
    body = """x = Gather(table, input_ids)
        a = MatMul(x, weights) b = Add(a, bias) c = MatMul(b, weights) y = Add(c, bias)"""
    model = graph(body, table=normal(20, 8), weights=normal(8, 8), bias=normal(8))
    assert relative_error(model) < 0.03


def test_a_text_scores_exactly_alike_whatever_shares_its_batch():
    table = normal(20, 8) * np.arange(1, 21, dtype="f4")[:, None]
    body = "x = Gather(table, input_ids) y = MatMul(x, weights)"
    model = graph(body, table=table, weights=normal(8, 8))
    quantise(model, IDS.tolist())
    batch = IDS.reshape(4, 5)
    assert np.array_equal(run(model, batch), [run(model, ids[None])[0] for ids in batch])
