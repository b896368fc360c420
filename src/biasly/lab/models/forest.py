"""A random forest as an ONNX operator, so that it is saved without pickle and can be exported."""

from typing import Any

import numpy as np
import onnx_ir as ir
import onnxruntime
import torch
from onnx import load_model_from_string
from torch import Tensor, nn

_SMOOTHING = 1e-3


class Forest(nn.Module):
    def __init__(self, outputs: int) -> None:
        super().__init__()
        self.outputs = outputs

    def load_sklearn(self, forest: Any) -> None:
        from skl2onnx import to_onnx  # slow to import

        example = np.zeros((1, forest.n_features_in_), np.float32)
        model = to_onnx(forest, example, options={"zipmap": False}, target_opset=20)
        self.set_extra_state(
            torch.frombuffer(bytearray(model.SerializeToString()), dtype=torch.uint8)
        )

    def get_extra_state(self) -> Tensor:
        return self._serialised

    def set_extra_state(self, state: Tensor) -> None:
        self._serialised, content = state, state.cpu().numpy().tobytes()
        self._session = onnxruntime.InferenceSession(content)
        (node,) = ir.from_proto(load_model_from_string(content)).graph
        self.attributes = {name: given.value for name, given in node.attributes.items()}

    def forward(self, x: Tensor) -> Tensor:
        classes = list(self.attributes["classlabels_int64s"])  # those that it was trained on
        if torch.onnx.is_in_onnx_export():
            _, votes = torch.onnx.ops.symbolic_multi_out(
                "ai.onnx.ml::TreeEnsembleClassifier",
                (x,),
                self.attributes,
                dtypes=(torch.int64, x.dtype),
                shapes=((x.shape[0],), (x.shape[0], len(classes))),
                version=1,
            )
        else:
            votes = x.new_tensor(self._session.run(None, {"X": x.cpu().numpy()})[1])
        logits = (votes @ torch.eye(max(2, self.outputs)).to(x)[classes] + _SMOOTHING).log()
        return logits[:, 1:] - logits[:, :1] if self.outputs == 1 else logits
