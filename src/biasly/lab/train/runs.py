"""A run's folder in the cache: its checkpoint, its best weights and its figures."""

import json
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

from biasly.errors import BiaslyError
from biasly.files import atomic_write
from biasly.lab.config.experiment import Experiment
from biasly.lab.models.classifier import Classifier
from biasly.lab.tasks import described, from_description
from biasly.lab.tasks.base import Task
from biasly.lab.train.hardware import best_device


class Run:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.folder = experiment.run_folder
        self._checkpoint = self.folder / "checkpoint.pt"
        self._weights = self.folder / "weights.safetensors"
        self._figures = self.folder / "figures.json"
        self._task, self._tokenizer = self.folder / "task.json", self.folder / "tokenizer.json"
        self.answers = self.folder / "answers.npz"  # on the reported rows, for pictures

    @property
    def finished(self) -> bool:
        return self._figures.exists()

    def figures(self) -> dict[str, Any]:
        figures: dict[str, Any] = json.loads(self._figures.read_bytes())
        return figures

    def finish(self, figures: dict[str, Any]) -> None:
        with atomic_write(self._figures) as path:
            path.write_text(json.dumps(figures, indent=2))
        self._checkpoint.unlink(missing_ok=True)

    def begin(self, task: Task, tokenizer: Tokenizer) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with atomic_write(self._task) as path:
            path.write_text(json.dumps(described(task)))
        with atomic_write(self._tokenizer) as path:
            tokenizer.save(str(path), pretty=False)

    def task(self) -> Task:
        return from_description(json.loads(self._task.read_bytes()))

    def tokenizer(self) -> Tokenizer:
        return Tokenizer.from_file(str(self._tokenizer))

    def weights(self) -> dict[str, torch.Tensor]:
        return load_file(self._weights)

    def checkpoint(self) -> dict[str, Any] | None:
        if not self._checkpoint.exists():
            return None
        state: dict[str, Any] = torch.load(self._checkpoint, "cpu", weights_only=True)
        return state

    def save_checkpoint(self, state: dict[str, Any]) -> None:
        with atomic_write(self._checkpoint) as path:
            torch.save(state, path)

    def save_weights(self, model: Classifier) -> None:
        with atomic_write(self._weights) as path:
            # Copies, since it refuses weights that are tied.
            save_file({name: part.clone() for name, part in model.state_dict().items()}, path)

    def require_finished(self) -> None:
        if not self.finished:
            raise BiaslyError(
                f"This experiment has no finished run in {self.folder}.\n"
                "Train it first, with biasly lab train and the same --data and --set."
            )

    def trained_model(self) -> Classifier:
        model = Classifier(self.experiment, self.task(), self.tokenizer())
        model.load_state_dict(self.weights())
        return model.to(best_device()).eval()
