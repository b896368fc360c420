"""Writes a classifier as an int8 ONNX graph: token ids and a mask in, named scores out."""

import logging
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from biasly.detect.folder import HEADS
from biasly.lab.classifier import SEVERITIES, Classifier, label_logits, log_severities
from biasly.lab.smoothing import smooth


def expected_severity(log_q: Tensor) -> tuple[Tensor, Tensor]:
    """The Biasly paper's expected score, and its confidence: one minus the share of entropy."""
    q = log_q.exp()
    severity = (q * torch.arange(SEVERITIES, dtype=q.dtype)).sum(dim=1)
    return severity, (1 + (q * log_q).sum(dim=1) / math.log(SEVERITIES)).clamp(0, 1)


class NamedScores(nn.Module):
    def __init__(self, model: Classifier, heads: Sequence[str]) -> None:
        super().__init__()
        self.model, self.heads = model, heads
        self.eval()

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, ...]:
        # Beyond 30 a sigmoid is 0 or 1 anyway, and exponentials could underflow.
        raw = self.model(input_ids, attention_mask).clamp(-30, 30)
        scores = (*label_logits(raw).sigmoid().unbind(1), *expected_severity(log_severities(raw)))
        return tuple(scores[HEADS.index(head)] for head in self.heads)


def write_graph(scorer: NamedScores, path: Path, texts: Sequence[str]) -> None:
    """`texts` show how large each activation gets."""
    example = torch.ones(2, 7, dtype=torch.int64)
    free = {0: "texts", 1: "tokens"}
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
        smooth(graph, (scorer.model.encoder.tokenizer.encode(text).ids for text in texts))
        # Full-range weights overflow on processors without VNNI. The last layer is a Gemm, and
        # stays in fp32.
        quantize_dynamic(
            graph,
            path,
            op_types_to_quantize=["MatMul", "Gather"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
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
