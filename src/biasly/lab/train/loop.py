"""The training loop. It knows no architecture and no task: the experiment names both."""

import math
import os
import time
from collections.abc import Iterable
from statistics import fmean
from typing import Any

import torch
from rich.console import Console
from rich.progress import Progress
from torch.utils.data import DataLoader

from biasly.errors import BiaslyError
from biasly.lab.config.experiment import Experiment
from biasly.lab.config.models import Bag
from biasly.lab.data.batches import Chunk, Chunks
from biasly.lab.evaluate.final import conclude
from biasly.lab.evaluate.metrics import Figures, judge
from biasly.lab.models.shallow import fit_shallow
from biasly.lab.train.class_counts import census
from biasly.lab.train.hardware import best_device, on_device, uses_bf16
from biasly.lab.train.initialisation import new_model, read_rows
from biasly.lab.train.objective import losses
from biasly.lab.train.runs import Run
from biasly.lab.train.teacher import CachedTeacher

CHECKPOINT_SECONDS = 120


def train(experiment: Experiment, console: Console) -> Run:
    """Train the experiment, after any that it needs, going on from wherever each stopped."""
    run = Run(experiment)
    if not run.finished:
        if experiment.start:
            train(experiment.start.experiment, console)
        if experiment.teacher:
            train(experiment.teacher.experiment, console)
        console.print("Reading the corpora")
        Trainer(run).fit(console)
    return run


class Trainer:
    def __init__(self, run: Run) -> None:
        self.run, self.experiment = run, run.experiment
        self.settings, teacher = self.experiment.training, self.experiment.teacher
        task, self.splits = read_rows(self.experiment)
        self.teacher = CachedTeacher(Run(teacher.experiment)) if teacher else None
        self.model = new_model(self.experiment, task, self.splits.train).to(best_device())
        run.begin(task, self.model.encoder.tokenizer)
        self.chunks = Chunks(
            self.experiment,
            task,
            self.splits.train,
            self.model.encoder,
            self.teacher.model.encoder if self.teacher else None,
        )
        trainable = [weight for weight in self.model.parameters() if weight.requires_grad]
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in trainable if weight.dim() > 1]},
            {"params": [weight for weight in trainable if weight.dim() < 2], "weight_decay": 0},
        ]
        kind = torch.optim.AdamW if self.settings.decay == "decoupled" else torch.optim.Adam
        self.optimizer = kind(groups, weight_decay=self.settings.weight_decay, fused=True)
        self.done = 0  # chunks
        self.losses: list[float] = []  # of this epoch's chunks
        self.epochs: list[Figures] = []
        if state := run.checkpoint():
            self.model.load_state_dict(state["model"])
            self.optimizer.load_state_dict(state["optimizer"])
            self.done, self.losses, self.epochs = state["done"], state["losses"], state["epochs"]

    def fit(self, console: Console) -> None:
        for line in census(self.model.task, self.splits):
            console.print(line)
        precision = "bf16" if uses_bf16(self.model) else "fp32"
        console.print(
            f"{'Resuming' if self.done else 'Training'} {self.experiment.title} "
            f"on {best_device().type} in {precision}. Checkpoints: {self.run.folder}"
        )
        if isinstance(self.experiment.model, Bag):
            one_epoch = map(self.chunks.__getitem__, range(self.chunks.per_epoch))
            fit_shallow(self.model.cpu(), self.experiment.model, one_epoch, self.settings.seed)
            self.model.to(best_device())
            self._judge()
        else:
            self._descend(console)
        self.run.finish(
            {
                **conclude(self.run, self.splits, self.chunks),
                "epoch": self._best_epoch()["epoch"],
                "epochs": self.epochs,
                "auroc_by_epoch": [epoch.get("auroc") for epoch in self.epochs],
                "device": f"{best_device().type} {precision}",
            }
        )

    def learn(self, chunk: Chunk) -> float:
        """Take a step for each batch of the next chunk, and give their mean loss."""
        targets = chunk.targets
        if self.teacher and self.experiment.teacher:
            targets = self.teacher.teach(chunk, self.experiment.teacher.share)
        targets = targets.weighed(chunk.weights).to(best_device())
        torch.manual_seed(hash((self.settings.seed, self.done)))  # a resumed run drops out alike
        self.model.train()
        last_losses = []
        for step, batch in enumerate(chunk.batches):
            self._set_rate((self.done + (step + 0.5) / len(chunk.batches)) / len(self.chunks))
            wanted = targets.select(*on_device(batch.rows))
            for loss in losses(self.model, batch, wanted, self.experiment):
                if loss.requires_grad:  # a masked step has nothing to move in a frozen encoder
                    torch.autograd.backward(loss)
                torch.nn.utils.clip_grad_norm_(self.model.parameters(), self.settings.clip)
                self.optimizer.step()
                self.optimizer.zero_grad()
            last_losses.append(loss.detach())
        self.done += 1
        return torch.stack(last_losses).mean().item()

    def save(self) -> None:
        self.run.save_checkpoint(
            {
                "model": self.model.state_dict(),
                "optimizer": self.optimizer.state_dict(),
                "done": self.done,
                "losses": self.losses,
                "epochs": self.epochs,
            }
        )

    def _descend(self, console: Console) -> None:
        saved = time.monotonic()
        with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
            task = progress.add_task("Training", total=len(self.chunks), completed=self.done)
            for chunk in self._remaining_chunks():
                self.losses.append(loss := self.learn(chunk))
                if not math.isfinite(loss):
                    raise BiaslyError("The loss grew without end. Lower training.learning_rate.")
                progress.update(task, completed=self.done, description=f"Loss {loss:.3f}")
                if self.done % self.chunks.per_epoch == 0:
                    epoch, name = self._judge(), self.experiment.chosen_by
                    console.log(f"Epoch {epoch['epoch']}: dev {name} {epoch[name]:.4f}")
                    if epoch["epoch"] - self._best_epoch()["epoch"] == self.settings.patience:
                        break
                if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                    self.save()
                    saved = time.monotonic()
                    console.log(f"Saved at {self.done / len(self.chunks):.1%}, loss {loss:.3f}")

    def _remaining_chunks(self) -> Iterable[Chunk]:
        # A GPU outruns one process making variants; a CPU has no cores to spare for more.
        workers = min(8, (os.cpu_count() or 1) // 2) if best_device().type == "cuda" else 0
        numbers = range(self.done, len(self.chunks))
        return DataLoader(self.chunks, batch_size=None, sampler=numbers, num_workers=workers)

    def _set_rate(self, elapsed: float) -> None:
        """Up from zero over the warm-up, then level, or straight down to zero."""
        warmup = self.settings.warmup
        later = (1 - elapsed) / (1 - warmup) if self.settings.schedule == "linear" else 1
        for group in self.optimizer.param_groups:
            group["lr"] = self.settings.learning_rate * (
                elapsed / warmup if elapsed < warmup else later
            )

    def _judge(self) -> Figures:
        hard = self.experiment.has_hard_labels
        epoch, _ = judge(self.model, self.splits.dev, hard, self.chunks.weights)
        epoch["epoch"] = len(self.epochs) + 1
        epoch["training_loss"] = fmean(self.losses) if self.losses else None
        self.epochs.append(epoch)
        self.losses = []
        if self._best_epoch() is epoch:
            self.run.save_weights(self.model)
        return epoch

    def _best_epoch(self) -> Figures:
        name = self.experiment.chosen_by
        sign = -1 if name == "loss" else 1
        # Of equals the later has learnt more, but with patience it would put off the stop.
        order = self.epochs if self.settings.patience else reversed(self.epochs)
        return max(order, key=lambda epoch: sign * epoch[name])
