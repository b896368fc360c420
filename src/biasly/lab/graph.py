"""Writes a classifier as an ONNX graph: token ids and a mask in, named scores out."""

import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from biasly.detect.folder import BOUNDS, GROUPS, WORDS
from biasly.lab.branching import LEAVES, at_exit, branch
from biasly.lab.calibration import Calibration
from biasly.lab.classifier import Classifier
from biasly.lab.probes.exits import GUARDED
from biasly.lab.probes.explainer import Explainer
from biasly.lab.smoothing import smooth


class NamedScores(nn.Module):
    def __init__(
        self,
        model: Classifier,
        heads: Sequence[str],
        calibration: Calibration,
        explainer: Explainer | None = None,
        exits: Mapping[int, nn.Module] | None = None,
    ) -> None:
        super().__init__()
        self.model, self.heads, self.explainer = model.cpu(), heads, explainer
        self.depths, self.exits = list(exits or {}), nn.ModuleList((exits or {}).values())
        self.names = [*heads, *((WORDS, GROUPS) if explainer else ())]
        self.scale, self.shift = map(nn.Buffer, calibration)
        self.eval()

    def forward(
        self, input_ids: Tensor, attention_mask: Tensor, bounds: Tensor | None = None
    ) -> list[Tensor]:
        """A value for each of `names`. With `bounds`, each exit's come first."""
        if not (self.explainer or self.exits):
            return self._named(self.model(input_ids, attention_mask))
        raw, states = self.model.with_states(input_ids, attention_mask)
        outputs = []
        if bounds is not None:
            for depth, probe, bound in zip(self.depths, self.exits, bounds, strict=True):
                outputs += self._at_exit(probe(states[depth], attention_mask), bound, input_ids)
        explained = self.explainer(states[-1], attention_mask) if self.explainer else ()
        return [*outputs, *self._named(raw), *map(torch.sigmoid, explained)]

    def _at_exit(self, raw: Tensor, bound: Tensor, input_ids: Tensor) -> list[Tensor]:
        """Whether to leave, then a value for each of `names`."""
        outputs = self._named(raw)
        guarded = torch.stack([outputs[self.heads.index(label)] for label in GUARDED], dim=1)
        if self.explainer:
            shapes = input_ids.shape, (input_ids.shape[0], len(self.explainer.groups))
            outputs += map(raw.new_zeros, shapes)
        return [(guarded - bound).max() < 0, *outputs]

    def _named(self, raw: Tensor) -> list[Tensor]:
        # Beyond 30 a sigmoid is 0 or 1 anyway, and exponentials could underflow.
        scores = self.model.task.scores((raw * self.scale + self.shift).clamp(-30, 30))
        return [scores[head] for head in self.heads]


def write_graph(scorer: NamedScores, path: Path, int8: bool, texts: Sequence[str]) -> None:
    """`texts` show how large each activation gets."""
    stride = scorer.model.encoder.stride
    example = torch.ones(2, 7 * stride, dtype=torch.int64)
    free = {0: "texts", 1: "tokens" if stride == 1 else stride * torch.export.Dim("words")}
    exits, outputs = len(scorer.exits), scorer.names
    never = [torch.zeros(exits, len(GUARDED))] if exits else []
    if exits:
        outputs = [at_exit(name, at) for at in range(exits + 1) for name in (LEAVES, *outputs)]
        outputs.remove(at_exit(LEAVES, exits))
    with _quietly():
        program = torch.onnx.export(
            scorer,
            (example, example.clone(), *never),
            input_names=["input_ids", "attention_mask", *(BOUNDS for _ in never)],
            output_names=outputs,
            dynamic_shapes=(free, free, *(None for _ in never)),
            opset_version=20,
            verbose=False,
        )
        assert program is not None
        graph = program.model_proto
        for node in graph.graph.node:
            del node.metadata_props[:]  # stack traces, with the paths of the exporting machine
        del graph.graph.value_info[:]
        del graph.graph.metadata_props[:]
        graph.graph.initializer.extend(numpy_helper.from_array(n.numpy(), BOUNDS) for n in never)
        if int8:
            smooth(graph, scorer.model.encoder.encode(texts))
            quantize_dynamic(
                graph,
                path,
                op_types_to_quantize=["MatMul", "Gather"],
                per_channel=True,
                reduce_range=True,  # full-range weights overflow on processors without VNNI
                weight_type=QuantType.QInt8,
                extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
            )
        else:
            onnx.save(graph, path)
    if exits:
        branch(graph := onnx.load(path), scorer.names, exits)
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
