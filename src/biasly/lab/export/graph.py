"""Writes a classifier as an ONNX graph: token ids and a mask in, named scores out."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import onnx
import onnx_ir as ir
import torch
from torch import Tensor, nn

from biasly.detect.folder import BOUNDS, CORRECTION, FEATURES, GRADES, GROUPS, WORDS
from biasly.lab.data.groups import TARGET_GROUPS
from biasly.lab.export.branching import add_branches
from biasly.lab.export.calibration import Calibration
from biasly.lab.export.correction import make_adaptable
from biasly.lab.export.exits import set_bounds
from biasly.lab.export.quantising import quantise
from biasly.lab.models.classifier import Classifier
from biasly.lab.models.sentence_classifier import SentenceClassifier, TokenOutputs
from biasly.lab.models.sentence_layout import SentenceLayout

_MAX_UNSEEN = 0.3  # the share of a sentence's tokens, if its window is to take an exit
_MAX_LOGIT = 1e3
_DECISIVE = 1e5  # it outweighs any difference between two logits
_CARRIED = 2  # how many values are worked out once, and handed on from exit to exit


class ExportedModel(nn.Module):
    """A calibrated classifier with its explanations and exits, in the form that is traced."""

    def __init__(
        self,
        model: Classifier,
        heads: Sequence[str],
        calibration: Calibration,
        groups: Sequence[str] = (),
        exit_texts: Sequence[str] = (),
    ) -> None:
        """With `groups`, a model that scores sentences explains them too.

        `exit_texts` will set the exits' bounds, which say nothing of text in another language. So
        a sentence with many tokens that those texts lack takes no exit.
        """
        super().__init__()
        self.model, self.heads = model.cpu(), heads
        self.groups = [list(TARGET_GROUPS).index(group) for group in groups]
        self.exits = len(model.exits) if isinstance(model, SentenceClassifier) else 0
        self.names = [*heads, *((WORDS, GROUPS) if groups else ())]
        # An exit guards each label without a parent, and so its children, which score no higher.
        parents = model.task.labels
        self.guarded = [name for name in heads if name in parents and parents[name] not in heads]
        self.scale, self.shift = map(nn.Buffer, calibration)
        if self.exits:
            # A sentence's sum of these is above 0 if too many of its tokens are unseen.
            excess = torch.full([model.encoder.tokenizer.get_vocab_size()], 1 - _MAX_UNSEEN)
            excess[list(set().union(*model.encoder.encode(exit_texts)))] = -_MAX_UNSEEN
            self.excess_unseen = nn.Buffer((100 * excess).round())  # whole, so sums are exact
        self.eval()

    @property
    def correction_shape(self) -> tuple[int, int] | None:
        """For each logit: a weight for each feature, then a bias, and a ceiling for their sum."""
        if not isinstance(self.model, SentenceClassifier):
            return None
        logits = self.model.task.outputs
        return logits + 2 * self.model.encoder.width + 2, logits

    @property
    def result_width(self) -> int:
        """How many values the graph has for each token, apart from the features."""
        return self.model.task.outputs + (1 + len(self.groups) if self.groups else 0)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        correction: Tensor | None = None,
        bounds: Tensor | None = None,
    ) -> list[Tensor]:
        """A value for each of `names`.

        With `correction`, the features follow, and then the values that `add_branches` takes.
        """
        if not isinstance(self.model, SentenceClassifier):
            logits = self._calibrated(self.model(input_ids, attention_mask))
            scores = self.model.task.scores(_precise(logits))
            return [scores[head].float() for head in self.heads]
        tokens = self.model.token_outputs(input_ids, attention_mask)
        logits, words, groups = self._calibrated(tokens.logits), tokens.words, tokens.groups
        # Layers before the last exit would have to run again, in the branch that follows it.
        middle = tokens.states[max([len(tokens.states) // 2, *self.model.depths])]
        features = torch.cat([logits, torch.div(*tokens.layout.sums(middle)), tokens.pooled], dim=2)
        if correction is not None:
            weights, bias, ceiling = correction[:-2], correction[-2:-1], correction[-1:]
            logits = logits + torch.minimum(features @ weights + bias, ceiling)
        explained = [words[:, :, None], groups[:, :, self.groups]] if self.groups else []
        result = torch.cat([logits, *map(torch.sigmoid, explained), features], dim=2)
        width, end = logits.shape[2], self.result_width
        outputs = self._token_scores(result[:, :, :width])
        outputs += [result[:, :, width], result[:, :, width + 1 : end]] if explained else []
        if correction is None:
            return outputs
        outputs.append(result[:, :, end:])
        if bounds is None:
            return [*outputs, result]
        sway = self._sway(input_ids, attention_mask, tokens.layout)
        return [*outputs, *self._exits(tokens, sway, bounds), result, sway, tokens.layout.same]

    def _sway(self, input_ids: Tensor, attention_mask: Tensor, layout: SentenceLayout) -> Tensor:
        """Added to each token's doubt: only a sentence's end counts, and unseen text goes on."""
        assert isinstance(self.model, SentenceClassifier)
        ends = self.model.sentence_ends(input_ids) & attention_mask.bool()
        excess, _ = layout.sums(self.excess_unseen[input_ids][:, :, None])
        return torch.where(ends[:, :, None], excess.relu() * _DECISIVE, -_DECISIVE)

    def _exits(self, tokens: TokenOutputs, sway: Tensor, bounds: Tensor) -> list[Tensor]:
        assert isinstance(self.model, SentenceClassifier)
        columns = torch.tensor([list(self.model.task.labels).index(one) for one in self.guarded])
        # Compared as logits, since a sigmoid's last bit can depend on its place in a batch.
        limits, outputs = bounds.clamp(0, 1).logit().clamp(-_MAX_LOGIT, _MAX_LOGIT), []
        for at, (depth, probe) in enumerate(zip(self.model.depths, self.model.exits, strict=True)):
            estimate = self._calibrated(probe(tokens.states[depth], tokens.layout))
            doubt = estimate.index_select(2, columns) - limits[at] + sway
            # A window leaves only if all its sentences may, and it gets no explanation.
            outputs += [tokens.states[depth], doubt.amax((1, 2)) >= 0, estimate]
        return outputs

    def _calibrated(self, logits: Tensor) -> Tensor:
        return logits * self.scale + self.shift

    def _token_scores(self, logits: Tensor) -> list[Tensor]:
        """[texts, tokens] for each head. They stay in one table until the last step."""
        assert isinstance(self.model, SentenceClassifier)
        task = self.model.task
        table = task.score_table(_precise(logits).flatten(0, 1)).float().T
        rows = torch.tensor([[*task.labels, *GRADES].index(head) for head in self.heads])
        stacked = table.index_select(0, rows).reshape(-1, logits.shape[1])
        if not torch.onnx.is_in_onnx_export():
            return list(stacked.chunk(len(rows)))
        parts = torch.onnx.ops.symbolic_multi_out(  # PyTorch would slice once for each head
            "Split",
            [stacked],
            {"num_outputs": len(rows)},
            dtypes=[stacked.dtype] * len(rows),
            shapes=[logits.shape[:2]] * len(rows),
        )
        return list(parts)


def _precise(logits: Tensor) -> Tensor:
    # In single precision, a text's position in its batch would show in a logarithm's last bit.
    # Beyond 30 a sigmoid is 0 or 1 anyway, and exponentials could underflow.
    return logits.double().clamp(-30, 30)


def write_graph(scorer: ExportedModel, path: Path, int8: bool, texts: Sequence[str]) -> None:
    """`texts` calibrate the ranges of the activations, for int8."""
    stride = scorer.model.encoder.stride
    example = torch.ones(2, 7 * stride, dtype=torch.int64)
    dynamic = {0: "texts", 1: "tokens" if stride == 1 else stride * torch.export.Dim("words")}
    exits, correction = scorer.exits, scorer.correction_shape
    zeros = {CORRECTION: torch.zeros(correction)} if correction else {}
    zeros |= {BOUNDS: torch.zeros(exits, len(scorer.guarded))} if exits else {}
    names = [*scorer.names, FEATURES] if correction else scorer.names
    with _quietly():
        program = torch.onnx.export(
            scorer,
            (example, example.clone(), *zeros.values()),
            input_names=["input_ids", "attention_mask", *zeros],
            output_names=names,
            dynamic_shapes=(dynamic, dynamic, *(None for _ in zeros)),
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    proto = program.model_proto
    for node in proto.graph.node:
        del node.metadata_props[:]  # stack traces, with the paths of the exporting machine
    del proto.graph.value_info[:], proto.graph.metadata_props[:]
    model = ir.from_proto(proto)
    carried = [model.graph.outputs.pop() for _ in range(_CARRIED if exits else 0)]
    if correction:
        make_adaptable(model, len(names), correction, scorer.result_width)
    if exits:
        set_bounds(model, zeros[BOUNDS].tolist())
    if int8:
        quantise(model, scorer.model.encoder.encode(texts))
    if exits:
        add_branches(model, len(names), carried)
    ir.save(model, path)
    onnx.checker.check_model(path)


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide the exporter's warnings, which are meant for its own developers."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
