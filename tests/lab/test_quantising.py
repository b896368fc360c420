import numpy as np
import onnx
import onnxruntime
import pytest
from onnxruntime.quantization import quantize_dynamic

from biasly.lab.smoothing import smooth

IDS = np.arange(20)[None]
GRAPH = """<ir_version: 10, opset_import: ["": 20]>
g (int64[1, n] input_ids, int64[1, n] attention_mask) => (float[1, n, 8] y) {
    x = Gather(table, input_ids)
    y = MatMul(x, weights)
}"""


def test_it_keeps_the_result_and_spares_it_from_rounding(tmp_path):
    table, weights = (np.random.default_rng(0).normal(size=(n, 8)).astype("f4") for n in (20, 8))
    table[:, 0] *= 100
    weights[0] /= 100
    model = onnx.parser.parse_model(GRAPH)
    model.graph.initializer.extend(
        map(onnx.numpy_helper.from_array, (table, weights), ("table", "weights"))
    )

    def error(graph):
        session = onnxruntime.InferenceSession(graph)
        (y,) = session.run(None, {"input_ids": IDS, "attention_mask": IDS})
        return np.abs(y - table @ weights).mean()

    def int8_error():
        copy = onnx.load_from_string(model.SerializeToString())
        quantize_dynamic(copy, tmp_path / "q", ["MatMul"], per_channel=True, reduce_range=True)
        return error(tmp_path / "q")

    before = int8_error()
    smooth(model, IDS.tolist())
    assert error(model.SerializeToString()) == pytest.approx(0, abs=1e-5)
    assert int8_error() < before / 5


def test_shared_weights_are_left_alone():
    model = onnx.parser.parse_model(
        GRAPH.replace("(x, w", "(x2, w").replace("y =", "x2 = MatMul(x, weights) y =")
    )
    for name in ("table", "weights"):
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.eye(8, dtype="f4"), name))
    before = model.SerializeToString()
    smooth(model, [[1, 2]])
    assert model.SerializeToString() == before
