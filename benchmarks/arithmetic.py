"""How near the model comes to what one core can do in int8 products and nothing else."""

import json
import time
from collections.abc import Callable
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import onnxruntime

from biasly.detect.folder import BOUNDS, GRAPH, open_model

_SHAPE = _TOKENS, _WIDTH, _UNITS = 512, 384, 1536  # a full batch, at a feed-forward layer
_PRODUCTS = ("MatMulIntegerToFloat", "DynamicQuantizeMatMul")
_ROUNDS = 30
_BARE = """<ir_version: 10, opset_import: ["": 20]>
bare (uint8[n, k] rows) => (int32[n, m] sums) { sums = MatMulInteger(rows, weights) }"""


def int8_rates(model: str | None) -> tuple[float, float]:
    """Operations a second: of the whole model on full windows, and of one bare product."""
    folder, random = open_model(model), np.random.default_rng(0)
    ids = np.ones((_TOKENS // folder.window.tokens, folder.window.tokens), np.int64)
    if folder.window.separator is not None:  # a window with no sentence leaves at the first exit
        ids[:, -1] = folder.window.separator
    ours = _session(folder.path / GRAPH)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids)} | {
        given.name: np.zeros(given.shape, np.float32)
        for given in ours.get_overridable_initializers()
        if given.name == BOUNDS
    }
    graph = onnx.parser.parse_model(_BARE)
    weights = random.integers(-64, 64, (_WIDTH, _UNITS), np.int8)
    graph.graph.initializer.append(onnx.numpy_helper.from_array(weights, "weights"))
    bare = _session(graph.SerializeToString())
    rows = {"rows": random.integers(0, 255, (_TOKENS, _WIDTH), np.uint8)}
    return (
        _operations(folder.path / GRAPH, inputs) / _fastest(lambda: ours.run(None, inputs)),
        2 * prod(_SHAPE) / _fastest(lambda: bare.run(None, rows)),
    )


def _operations(graph: Path, inputs: dict[str, np.ndarray]) -> int:
    """Those in int8 products, by the shapes in the runtime's profile of one run."""
    with TemporaryDirectory() as temporary:
        session = _session(graph, profile=f"{temporary}/profile")
        session.run(None, inputs)
        events = json.loads(Path(session.end_profiling()).read_bytes())
    total = 0
    for step in (event.get("args", {}) for event in events):
        if step.get("op_name") in _PRODUCTS and "output_type_shape" in step:
            (given,), (made,) = (
                step[f"{end}_type_shape"][0].values() for end in ("input", "output")
            )
            total += 2 * prod(given) * made[-1]
    return total


def _session(graph: Path | bytes, profile: str = "") -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    options.enable_profiling, options.profile_file_prefix = bool(profile), profile
    return onnxruntime.InferenceSession(graph, options)


def _fastest(work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(_ROUNDS):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)
