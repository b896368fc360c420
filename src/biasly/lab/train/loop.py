"""The training loop. It knows no architecture and no task: the experiment names both."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter
from statistics import fmean
from typing import Any

import torch
from rich.console import Console
from rich.progress import Progress
from torch import Tensor
from torch.utils.data import DataLoader

from biasly.detect.cpu import usable_threads
from biasly.errors import BiaslyError
from biasly.lab.config.experiment import PRETRAINING_TASKS, Experiment
from biasly.lab.config.models import BagConfig
from biasly.lab.data.batches import BATCHES_IN_STEP, Batch, Chunk, ChunkDataset
from biasly.lab.evaluate.final import final_metrics
from biasly.lab.evaluate.metrics import Metrics, evaluate
from biasly.lab.models.sentence_classifier import SentenceClassifier
from biasly.lab.models.shallow import fit_shallow
from biasly.lab.tasks.targets import Targets
from biasly.lab.train.class_counts import describe_classes
from biasly.lab.train.hardware import default_device, side_by_side, to_device, uses_bf16
from biasly.lab.train.initialisation import init_model, load_data
from biasly.lab.train.objective import losses
from biasly.lab.train.runs import Run
from biasly.lab.train.sentence_objective import sentence_loss
from biasly.lab.train.teacher import CachedTeacher

CHECKPOINT_SECONDS = 120
_WORKERS = 14
_HEAD_PACE = 15  # times the encoder's learning rate


def train(experiment: Experiment, console: Console) -> Run:
    """Train the experiment, after any that it needs, resuming each from its checkpoint."""
    run = Run(experiment)
    if not run.finished:
        for needed in (experiment.start, experiment.teacher):
            if needed:
                train(needed.experiment, console)
        console.print("Reading the corpora")
        Trainer(run).fit(console)
    return run


class Trainer:
    def __init__(self, run: Run) -> None:
        self.run, self.experiment = run, run.experiment
        self.settings, teacher = self.experiment.training, self.experiment.teacher
        task, self.splits = load_data(self.experiment)
        self.teacher = CachedTeacher(Run(teacher.experiment)) if teacher else None
        self.model = init_model(self.experiment, task, self.splits.train).to(default_device())
        run.begin(task, self.model.encoder.tokenizer)
        self.chunks = ChunkDataset(self.experiment, task, self.splits.train, self.model.encoder)
        optimizer_type = (
            torch.optim.AdamW if self.settings.decay == "decoupled" else torch.optim.Adam
        )
        self.optimizer = optimizer_type(self._parameter_groups(), fused=True)
        self.position = 0  # the index of the next chunk
        self.losses: list[float] = []  # of this epoch's chunks
        self.epochs: list[Metrics] = []
        if state := run.checkpoint():
            self.model.load_state_dict(state["model"])
            self.optimizer.load_state_dict(state["optimizer"])
            self.position, self.losses, self.epochs = state["progress"]

    def fit(self, console: Console) -> None:
        if self.experiment.task not in PRETRAINING_TASKS:
            console.print("\n".join(describe_classes(self.model.task, self.splits)))
        precision = "bf16" if uses_bf16(self.model) else "fp32"
        console.print(
            f"{'Resuming' if self.position else 'Training'} {self.experiment.title} "
            f"on {default_device().type} in {precision}. Checkpoints: {self.run.folder}"
        )
        if isinstance(self.experiment.model, BagConfig):
            one_epoch = map(self.chunks.__getitem__, range(self.chunks.per_epoch))
            fit_shallow(self.model.cpu(), self.experiment.model, one_epoch, self.settings.seed)
            self.model.to(default_device())
            self._validate()
        else:
            self._train_epochs(console)
        metrics = final_metrics(self.run, self.splits, self.chunks)
        history = {"epoch": self._best_epoch()["epoch"], "epochs": self.epochs}
        self.run.finish(metrics | history | {"device": f"{default_device().type} {precision}"})

    def train_chunk(self, chunk: Chunk) -> float:
        """Take an optimiser step for each batch of the next chunk, and return the mean loss."""
        targets = chunk.targets
        if self.teacher and self.experiment.teacher:
            targets = self.teacher.soft_targets(chunk, self.experiment.teacher.share)
        targets = targets.weighted(chunk.weights).to(default_device())
        torch.manual_seed(hash((self.settings.seed, self.position)))  # the same dropout on resuming
        self.model.train()
        steps = (
            self._sentence_steps(chunk, targets)
            if self.experiment.model.sentences
            else self._steps(chunk, targets)
        )
        last_losses = list(steps)
        self.position += 1
        return torch.stack(last_losses).mean().item()

    def _parameter_groups(self) -> list[dict[str, Any]]:
        # A sentence model's heads and exits start from nothing, so they learn faster.
        head_pace = _HEAD_PACE if self.experiment.model.sentences else 1
        encoder = set(self.model.encoder.parameters())
        grouped: dict[tuple[int, float], list[Tensor]] = defaultdict(list)
        grouped[1, 0] = []  # an optimiser needs a group, and a forest has no weights
        for weight in filter(attrgetter("requires_grad"), self.model.parameters()):
            pace = 1 if weight in encoder else head_pace
            grouped[pace, self.settings.weight_decay * (weight.dim() > 1)].append(weight)
        return [
            {"params": weights, "pace": pace, "weight_decay": decay}
            for (pace, decay), weights in grouped.items()
        ]

    def _steps(self, chunk: Chunk, targets: Targets) -> Iterator[Tensor]:
        for step, batch in enumerate(chunk.batches):
            assert isinstance(batch, Batch)
            batch_targets = targets.select(*to_device(batch.rows))
            for loss in losses(self.model, batch, batch_targets, self.experiment):
                if loss.requires_grad:  # an MLM step has no gradient in a frozen encoder
                    torch.autograd.backward(loss)
                self._update((step + 0.5) / len(chunk.batches))
            yield loss.detach()

    def _sentence_steps(self, chunk: Chunk, targets: Targets) -> Iterator[Tensor]:
        def backward(batch: Any) -> Tensor:
            assert isinstance(self.model, SentenceClassifier)
            rows, groups = to_device(batch.rows, chunk.groups[batch.rows])
            loss = sentence_loss(
                self.model, batch, targets.select(rows), groups, self.settings.focal
            )
            torch.autograd.backward(loss := loss / self.settings.batch_size)
            return loss.detach()

        # Dropout draws from one generator, so with it the order of the batches must be fixed.
        with side_by_side(1 if self.experiment.model.dropout else BATCHES_IN_STEP) as run:
            for first in range(0, len(chunk.batches), BATCHES_IN_STEP):
                parts = list(run(backward, chunk.batches[first : first + BATCHES_IN_STEP]))
                self._update((first + 1) / (len(chunk.batches) + 1))
                yield torch.stack(parts).sum()

    def _update(self, share_of_chunk: float) -> None:
        self._set_learning_rate(self.position + share_of_chunk)
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), self.settings.clip)
        self.optimizer.step()
        self.optimizer.zero_grad()

    def save(self) -> None:
        state = {"model": self.model.state_dict(), "optimizer": self.optimizer.state_dict()}
        self.run.save_checkpoint(state | {"progress": (self.position, self.losses, self.epochs)})

    def _train_epochs(self, console: Console) -> None:
        saved = time.monotonic()
        with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
            task = progress.add_task("Training", total=len(self.chunks), completed=self.position)
            for chunk in self._remaining_chunks():
                self.losses.append(loss := self.train_chunk(chunk))
                if not math.isfinite(loss):
                    raise BiaslyError("The loss diverged. Lower training.learning_rate.")
                progress.update(task, completed=self.position, description=f"Loss {loss:.3f}")
                if self.position % self.chunks.per_epoch == 0:
                    epoch, name = self._validate(), self.experiment.selection_metric
                    console.log(f"Epoch {epoch['epoch']}: dev {name} {epoch[name]:.4f}")
                    if epoch["epoch"] - self._best_epoch()["epoch"] == self.settings.patience:
                        break
                if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                    self.save()
                    saved = time.monotonic()
                    console.log(f"Saved at {self.position / len(self.chunks):.1%}, loss {loss:.3f}")

    def _remaining_chunks(self) -> Iterable[Chunk]:
        # A GPU outruns one process making variants; a CPU has no cores to spare for more.
        workers = min(_WORKERS, usable_threads(None) - 1) if default_device().type == "cuda" else 0
        numbers = range(self.position, len(self.chunks))
        return DataLoader(self.chunks, batch_size=None, sampler=numbers, num_workers=workers)

    def _set_learning_rate(self, position: float) -> None:
        """A linear warm-up, followed by a constant rate or a linear decay to zero."""
        warmup, elapsed = self.settings.warmup, position / len(self.chunks)
        decay = (1 - elapsed) / (1 - warmup) if self.settings.schedule == "linear" else 1
        factor = elapsed / warmup if elapsed < warmup else decay
        for group in self.optimizer.param_groups:
            group["lr"] = group["pace"] * self.settings.learning_rate * factor

    def _validate(self) -> Metrics:
        hard = self.experiment.has_hard_labels
        epoch, _ = evaluate(self.model, self.splits.dev, hard, self.chunks.weights)
        epoch["epoch"] = len(self.epochs) + 1
        epoch["training_loss"] = fmean(self.losses) if self.losses else None
        self.epochs.append(epoch)
        self.losses = []
        if self._best_epoch() is epoch:
            self.run.save_weights(self.model)
        return epoch

    def _best_epoch(self) -> Metrics:
        name = self.experiment.selection_metric
        sign = -1 if name == "loss" else 1
        # A tie goes to the later epoch, unless that would delay early stopping.
        order = self.epochs if self.settings.patience else reversed(self.epochs)
        return max(order, key=lambda epoch: sign * epoch[name])
