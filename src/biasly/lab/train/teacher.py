"""Knowledge distillation: a trained model's scores as targets for another."""

import hashlib
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from biasly.files import atomic_write
from biasly.lab.data.batches import Batch, Chunk
from biasly.lab.tasks.targets import Targets
from biasly.lab.train.hardware import predict_logits
from biasly.lab.train.runs import Run


class CachedTeacher:
    """On a CPU the teacher costs more than its student, so no chunk is scored twice."""

    def __init__(self, run: Run) -> None:
        self.model = run.trained_model()
        self._folder = run.folder / "scores"
        self._folder.mkdir(exist_ok=True)

    def soft_targets(self, chunk: Chunk, share: float) -> Targets:
        logits, task = self._score(chunk.teacher_batches), self.model.task
        labels, classes = task.label_logits(logits).sigmoid(), task.class_log_probs(logits).exp()
        return chunk.targets.distilled(labels, classes, share)

    def _score(self, batches: Sequence[Batch]) -> Tensor:
        content = b"".join(batch.rows.tobytes() + batch.input_ids.tobytes() for batch in batches)
        cached = self._folder / f"{hashlib.sha256(content).hexdigest()[:24]}.npy"
        if not cached.exists():
            with atomic_write(cached) as path:
                np.save(path, predict_logits(self.model, batches).numpy())
        return torch.from_numpy(np.load(cached))
