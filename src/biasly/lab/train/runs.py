"""A run's folder in the cache, which holds its checkpoint, its best weights and its metrics."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

from biasly.files import atomic_write
from biasly.lab.config.experiment import Experiment
from biasly.lab.models.classifier import Classifier
from biasly.lab.models.sentence_classifier import build_classifier
from biasly.lab.tasks import TASKS
from biasly.lab.tasks.base import Task
from biasly.lab.train.hardware import default_device


class Run:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.folder = experiment, experiment.run_folder
        self._checkpoint = self.folder / "checkpoint.pt"
        self._weights = self.folder / "weights.safetensors"

    @property
    def finished(self) -> bool:
        return (self.folder / "metrics.json").exists()

    def read_json(self, name: str) -> dict[str, Any]:
        return dict(json.loads((self.folder / f"{name}.json").read_bytes()))

    def write_json(self, name: str, content: dict[str, Any]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with atomic_write(self.folder / f"{name}.json") as path:
            path.write_text(json.dumps(content, default=np.ndarray.tolist))

    def begin(self, task: Task, tokenizer: Tokenizer) -> None:
        self.write_json("task", {"type": type(task).__name__, "fields": asdict(task)})
        self.write_json("tokenizer", json.loads(tokenizer.to_str()))

    def finish(self, metrics: dict[str, Any]) -> None:
        self.write_json("metrics", metrics)
        self._checkpoint.unlink(missing_ok=True)

    def metrics(self) -> dict[str, Any]:
        return self.read_json("metrics")

    def task(self) -> Task:
        saved, types = self.read_json("task"), {one.__name__: one for one in TASKS.values()}
        return types[saved["type"]](**saved["fields"])

    def tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self.folder / "tokenizer.json"))

    def checkpoint(self) -> dict[str, Any] | None:
        if not self._checkpoint.exists():
            return None
        return dict(torch.load(self._checkpoint, "cpu", weights_only=True))

    def save_checkpoint(self, state: dict[str, Any]) -> None:
        with atomic_write(self._checkpoint) as path:
            torch.save(state, path)

    def weights(self) -> dict[str, torch.Tensor]:
        return load_file(self._weights)

    def save_weights(self, model: Classifier) -> None:
        with atomic_write(self._weights) as path:
            # The weights are cloned, because safetensors refuses tied ones.
            save_file({name: part.clone() for name, part in model.state_dict().items()}, path)

    def trained_model(self) -> Classifier:
        model = build_classifier(self.experiment, self.task(), self.tokenizer())
        model.load_state_dict(self.weights())
        return model.to(default_device()).eval()
