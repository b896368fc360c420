"""Knowledge distillation: a trained model's scores as targets for another."""

from collections.abc import Sequence

import torch
from torch import Tensor

from biasly.lab.data.batches import EVAL_BATCH_SIZE, Chunk, batches_by_length
from biasly.lab.tasks.targets import Targets
from biasly.lab.train.hardware import predict_logits
from biasly.lab.train.runs import Run


class CachedTeacher:
    """The teacher costs more than its student, so no text is scored twice."""

    def __init__(self, run: Run) -> None:
        self._model = run.trained_model()
        self._logits: dict[str, list[float]] = {}

    def soft_targets(self, chunk: Chunk, share: float) -> Targets:
        """A row that the teacher cannot read keeps its own targets."""
        if not chunk.teacher_texts:
            return chunk.targets
        rows, task = torch.tensor(list(chunk.teacher_texts)), self._model.task
        logits = self._score(list(chunk.teacher_texts.values()))
        labels, classes = task.label_logits(logits).sigmoid(), task.class_log_probs(logits).exp()
        return chunk.targets.replaced(
            rows, chunk.targets.select(rows).distilled(labels, classes, share)
        )

    def _score(self, texts: Sequence[str]) -> Tensor:
        if new := [text for text in dict.fromkeys(texts) if text not in self._logits]:
            batches = batches_by_length(new, self._model.encoder, EVAL_BATCH_SIZE)
            self._logits.update(
                zip(new, predict_logits(self._model, batches).tolist(), strict=True)
            )
        return torch.tensor([self._logits[text] for text in texts])
