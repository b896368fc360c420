"""Writes a classifier as an ONNX graph: token ids and a mask in, named scores out."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from biasly.lab.calibration import Calibration
from biasly.lab.classifier import Classifier
from biasly.lab.smoothing import smooth


class NamedScores(nn.Module):
    def __init__(self, model: Classifier, heads: Sequence[str], calibration: Calibration) -> None:
        super().__init__()
        self.model, self.heads = model.cpu(), heads
        self.scale, self.shift = map(nn.Buffer, calibration)
        self.eval()

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, ...]:
        raw = self.model(input_ids, attention_mask) * self.scale + self.shift
        # Beyond 30 a sigmoid is 0 or 1 anyway, and exponentials could underflow.
        scores = self.model.task.scores(raw.clamp(-30, 30))
        return tuple(scores[head] for head in self.heads)


def write_graph(scorer: NamedScores, path: Path, int8: bool, texts: Sequence[str]) -> None:
    """`texts` show how large each activation gets."""
    stride = scorer.model.encoder.stride
    example = torch.ones(2, 7 * stride, dtype=torch.int64)
    free = {0: "texts", 1: "tokens" if stride == 1 else stride * torch.export.Dim("words")}
    with _quietly():
        program = torch.onnx.export(
            scorer,
            (example, example.clone()),
            input_names=["input_ids", "attention_mask"],
            output_names=list(scorer.heads),
            dynamic_shapes=(free, free),
            opset_version=20,
            verbose=False,
        )
        assert program is not None
        graph = program.model_proto
        for node in graph.graph.node:
            del node.metadata_props[:]  # stack traces, with the paths of the exporting machine
        del graph.graph.value_info[:]
        del graph.graph.metadata_props[:]
        if int8:
            smooth(graph, scorer.model.encoder.encode(texts))
            # Full-range weights overflow on processors without VNNI. The last layer is a Gemm,
            # and stays in fp32.
            quantize_dynamic(
                graph,
                path,
                op_types_to_quantize=["MatMul", "Gather"],
                per_channel=True,
                reduce_range=True,
                weight_type=QuantType.QInt8,
            )
        else:
            onnx.save(graph, path)
    onnx.checker.check_model(path)


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter's advice is for people who write exporters."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
