"""Reads and overwrites a graph's constants in place. The base install has no `onnx` package."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from biasly.detect.folder import CONFIG, CORRECTION, GRAPH, ModelFolder, damaged
from biasly.detect.labels import Label

_NAME, _RAW_DATA = b"\x42", b"\x4a"  # protobuf's tags for two adjacent fields of an ONNX tensor


class Graph:
    """A copy of a folder's graph, and of its config.json."""

    def __init__(self, folder: ModelFolder) -> None:
        self._path = folder.path
        self.config: dict[str, Any] = json.loads((folder.path / CONFIG).read_bytes())
        self.data = bytearray((folder.path / GRAPH).read_bytes())

    def column(self, label: Label) -> int | None:
        """The label's place among the logits, or None if the graph takes no correction."""
        labels = self.config.get("correction", {}).get("labels", [])
        return labels.index(label) if label in labels else None

    @property
    def correction(self) -> NDArray[np.float32]:
        return self.constant(CORRECTION, "<f4", self.config["correction"]["shape"])

    def constant(self, name: str, dtype: str, shape: Any) -> NDArray[Any]:
        """A view of the constant's bytes, so that writing to it changes the graph."""
        count = int(np.prod(shape))
        size = _varint(count * np.dtype(dtype).itemsize)
        header = _NAME + _varint(len(name)) + name.encode() + _RAW_DATA + size
        if self.data.count(header) != 1:
            raise damaged(self._path, f"{GRAPH} does not hold the {name} that {CONFIG} describes")
        start = self.data.index(header) + len(header)
        return np.frombuffer(self.data, dtype, count, start).reshape(shape)


def _varint(number: int) -> bytes:
    rest, low = divmod(number, 128)
    return bytes([128 + low]) + _varint(rest) if rest else bytes([low])
