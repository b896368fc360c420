"""Writes a classifier as an ONNX graph: token ids and a mask in, named scores out."""

import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn.functional import pad

from biasly.detect.folder import BOUNDS, GROUPS, WORDS
from biasly.lab.export.branching import branch, opened_names
from biasly.lab.export.calibration import Calibration
from biasly.lab.export.exits import GUARDED
from biasly.lab.export.explainer import Explainer
from biasly.lab.export.quantising import quantise
from biasly.lab.models.classifier import Classifier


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
        """A value for each of `names`. With `bounds`, those that `branch` needs follow."""
        if not (self.explainer or self.exits):
            return self._named(self.model(input_ids, attention_mask))
        raw, states = self.model.with_states(input_ids, attention_mask)
        explained = self.explainer(states[-1], attention_mask) if self.explainer else ()
        parts = [raw, *map(torch.sigmoid, explained)]
        found = torch.cat(parts, dim=1)
        raw, *explanation = found.split([part.shape[1] for part in parts], dim=1)
        outputs = [*self._named(raw), *explanation]
        if bounds is None:
            return outputs
        for depth, probe, bound in zip(self.depths, self.exits, bounds, strict=True):
            guess = probe(states[depth], attention_mask)
            scores = dict(zip(self.heads, self._named(guess), strict=True))
            guarded = torch.stack([scores[label] for label in GUARDED], dim=1)
            unexplained = pad(guess, (0, found.shape[1] - guess.shape[1]))
            outputs += [states[depth], (guarded - bound).amax(1) >= 0, unexplained]
        return [*outputs, found]

    def _named(self, raw: Tensor) -> list[Tensor]:
        # In single precision, a text's place in its batch would show in a logarithm's last bit.
        calibrated = (raw * self.scale + self.shift).double()
        # Beyond 30 a sigmoid is 0 or 1 anyway, and exponentials could underflow.
        scores = self.model.task.scores(calibrated.clamp(-30, 30))
        return [scores[head].float() for head in self.heads]


def write_graph(scorer: NamedScores, path: Path, int8: bool, texts: Sequence[str]) -> None:
    """`texts` show how large each activation gets."""
    stride = scorer.model.encoder.stride
    example = torch.ones(2, 7 * stride, dtype=torch.int64)
    free = {0: "texts", 1: "tokens" if stride == 1 else stride * torch.export.Dim("words")}
    exits = len(scorer.exits)
    never = [torch.zeros(exits, len(GUARDED))] if exits else []
    with _quietly():
        program = torch.onnx.export(
            scorer,
            (example, example.clone(), *never),
            input_names=["input_ids", "attention_mask", *(BOUNDS for _ in never)],
            output_names=[*scorer.names, *(opened_names(exits) if exits else ())],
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
        quantise(graph, scorer.model.encoder.encode(texts))
    if exits:
        branch(graph, exits)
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
