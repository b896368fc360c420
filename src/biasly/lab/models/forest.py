"""A random forest as tensors, so that it is saved without pickle, and exports."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

_LEAST_SHARE = 1e-3


class Forest(nn.Module):
    """The nodes of all its trees lie in one list. A leaf leads to itself."""

    roots: Tensor  # [trees]
    features: Tensor  # [nodes]
    thresholds: Tensor  # [nodes]
    branches: Tensor  # [nodes, 2]: at or under the threshold, and over it
    shares: Tensor  # [nodes, classes]

    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.outputs = outputs
        for name in ("roots", "features", "thresholds", "branches", "shares"):
            self.register_buffer(name, torch.empty(0))
        self.register_load_state_dict_pre_hook(_take_sizes)  # type: ignore[no-untyped-call]

    def copy(self, fitted: Any) -> None:
        """From scikit-learn's RandomForestClassifier."""
        trees = [estimator.tree_ for estimator in fitted.estimators_]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        features, thresholds, left, right, values = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("feature", "threshold", "children_left", "children_right", "value")
        )
        branches = np.stack([left, right], 1) + np.repeat(roots, sizes)[:, None]
        branches[left < 0] = np.flatnonzero(left < 0)[:, None]
        shares = np.zeros((len(values), max(2, self.outputs)), np.float32)
        shares[:, fitted.classes_] = values[:, 0]
        self.roots, self.features = torch.tensor(roots), torch.tensor(features).clamp(min=0)
        self.thresholds, self.branches = torch.tensor(thresholds).float(), torch.tensor(branches)
        self.shares = torch.tensor(shares)
        self._describe()

    def forward(self, x: Tensor) -> Tensor:
        if torch.onnx.is_in_onnx_export():
            votes = torch.onnx.ops.symbolic(
                "ai.onnx.ml::TreeEnsembleRegressor",
                (x,),
                self._for_onnx,
                dtype=x.dtype,
                shape=(x.shape[0], self.shares.shape[1]),
                version=3,
            )
        else:
            nodes, before = self.roots.expand(len(x), -1), None
            while before is None or not nodes.equal(before):
                is_over = x.gather(1, self.features[nodes]) > self.thresholds[nodes]
                nodes, before = self.branches[nodes, is_over.long()], nodes
            votes = self.shares[nodes].mean(dim=1)
        logits = (votes + _LEAST_SHARE).log()
        return logits[:, 1:] - logits[:, :1] if self.outputs == 1 else logits

    def _describe(self) -> None:
        """In plain lists, since the exporter cannot read a tensor's values."""
        nodes = torch.arange(len(self.features))
        trees = torch.searchsorted(self.roots, nodes, right=True) - 1
        own, is_leaf = nodes - self.roots[trees], self.branches[:, 0] == nodes
        under, over = (self.branches - self.roots[trees, None]).T
        leaves, classes = (self.shares * is_leaf[:, None]).nonzero().T
        self._for_onnx: dict[str, Any] = {
            "n_targets": self.shares.shape[1],
            "aggregate_function": "AVERAGE",
            "nodes_treeids": trees.tolist(),
            "nodes_nodeids": own.tolist(),
            "nodes_featureids": self.features.tolist(),
            "nodes_values": self.thresholds.tolist(),
            "nodes_modes": ["LEAF" if leaf else "BRANCH_LEQ" for leaf in is_leaf.tolist()],
            "nodes_truenodeids": under.tolist(),
            "nodes_falsenodeids": over.tolist(),
            "target_treeids": trees[leaves].tolist(),
            "target_nodeids": own[leaves].tolist(),
            "target_ids": classes.tolist(),
            "target_weights": self.shares[leaves, classes].tolist(),
        }


def _take_sizes(forest: Forest, saved: Mapping[str, Tensor], prefix: str, *_: object) -> None:
    for name, _buffer in list(forest.named_buffers()):
        setattr(forest, name, saved[prefix + name].clone())
    forest._describe()
