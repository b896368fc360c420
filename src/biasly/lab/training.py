"""The training loop. It knows no architecture and no loss: the experiment names both."""

import os
import time
from collections.abc import Iterable
from operator import itemgetter
from statistics import fmean
from typing import Any

import torch
from rich.console import Console
from rich.progress import Progress
from torch.utils.data import DataLoader

from biasly.lab.batches import Chunk, Chunks
from biasly.lab.classifier import Classifier
from biasly.lab.development import development_aurocs
from biasly.lab.experiment import Experiment
from biasly.lab.hardware import best_device, has_fast_bf16, run_batch
from biasly.lab.losses import LOSSES
from biasly.lab.runs import Run
from biasly.lab.splits import Splits, load_splits
from biasly.lab.teacher import CachedTeacher

CHECKPOINT_SECONDS = 120


def train(experiment: Experiment, console: Console) -> Run:
    """Train the experiment, after any that it needs, going on from wherever each stopped."""
    run = Run(experiment)
    if not run.finished:
        if experiment.start:
            train(experiment.start.experiment, console)
        teacher = train(experiment.teacher.experiment, console) if experiment.teacher else None
        console.print("Reading the corpora")
        Trainer(run, load_splits(experiment.corpora), teacher).fit(console)
    return run


class Trainer:
    def __init__(self, run: Run, splits: Splits, teacher: Run | None = None) -> None:
        self.run, self.experiment = run, run.experiment
        self.settings = self.experiment.training
        self.teacher = CachedTeacher(teacher) if teacher else None
        torch.manual_seed(self.settings.seed)
        if start := self.experiment.start:
            self.model = Run(start.experiment).trained_model()
        else:
            self.model = Classifier(self.experiment.model).to(best_device())
        self.chunks = Chunks(
            self.experiment,
            splits.train,
            self.model.encoder,
            self.teacher.model.encoder if self.teacher else None,
        )
        self.dev = {name: splits.dev[name] for name in splits.train if name in splits.dev}
        trainable = [weight for weight in self.model.parameters() if weight.requires_grad]
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in trainable if weight.dim() > 1]},
            {"params": [weight for weight in trainable if weight.dim() < 2], "weight_decay": 0},
        ]
        decay = self.settings.weight_decay
        self.optimizer = torch.optim.AdamW(groups, weight_decay=decay, fused=True)
        self.done = 0  # chunks
        self.epochs: list[dict[str, Any]] = []
        if state := run.checkpoint():
            self.model.load_state_dict(state["model"])
            self.optimizer.load_state_dict(state["optimizer"])
            self.done, self.epochs = state["done"], state["epochs"]

    def fit(self, console: Console) -> None:
        precision = "bf16" if has_fast_bf16() else "fp32"
        console.print(
            f"{'Resuming' if self.done else 'Training'} {self.experiment.model.name} "
            f"on {best_device().type} in {precision}. Checkpoints: {self.run.folder}"
        )
        saved = time.monotonic()
        with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
            task = progress.add_task("Training", total=len(self.chunks), completed=self.done)
            for chunk in self._remaining_chunks():
                loss = self.learn(chunk)
                progress.update(task, completed=self.done, description=f"Loss {loss:.3f}")
                if self.done % self.chunks.per_epoch == 0:
                    console.log(f"Epoch {len(self.epochs) + 1}: dev AUROC {self._judge():.4f}")
                if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                    self.save()
                    saved = time.monotonic()
                    console.log(f"Saved at {self.done / len(self.chunks):.1%}, loss {loss:.3f}")
        self.run.finish(
            {
                "parameters": sum(weight.numel() for weight in self.model.parameters()),
                **self._best_epoch(),
                "auroc_by_epoch": [epoch["auroc"] for epoch in self.epochs],
                "device": f"{best_device().type} {precision}",
            }
        )

    def learn(self, chunk: Chunk) -> float:
        """Take a step for each batch of the next chunk, and give their mean loss."""
        targets = chunk.targets
        if self.teacher and self.experiment.teacher:
            opinion = self.teacher.score(chunk.teacher_batches)
            targets = targets.taught(opinion, self.experiment.teacher.share)
        targets = targets.to(best_device())
        torch.manual_seed(hash((self.settings.seed, self.done)))  # a resumed run drops out alike
        self.model.train()
        losses = []
        for step, batch in enumerate(chunk.batches):
            self._set_rate((self.done + (step + 0.5) / len(chunk.batches)) / len(self.chunks))
            rows = torch.from_numpy(batch.rows).to(best_device(), non_blocking=True)
            loss = LOSSES[self.settings.loss](run_batch(self.model, batch), targets.select(rows))
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            self.optimizer.step()
            self.optimizer.zero_grad()
            losses.append(loss.detach())
        self.done += 1
        return torch.stack(losses).mean().item()

    def save(self) -> None:
        self.run.save_checkpoint(
            {
                "model": self.model.state_dict(),
                "optimizer": self.optimizer.state_dict(),
                "done": self.done,
                "epochs": self.epochs,
            }
        )

    def _remaining_chunks(self) -> Iterable[Chunk]:
        # A GPU outruns one process making variants; a CPU has no cores to spare for more.
        workers = min(8, (os.cpu_count() or 1) // 2) if best_device().type == "cuda" else 0
        numbers = range(self.done, len(self.chunks))
        return DataLoader(self.chunks, batch_size=None, sampler=numbers, num_workers=workers)

    def _set_rate(self, elapsed: float) -> None:
        """Up from zero over the warm-up, then straight down to zero."""
        warmup = self.settings.warmup
        factor = elapsed / warmup if elapsed < warmup else (1 - elapsed) / (1 - warmup)
        for group in self.optimizer.param_groups:
            group["lr"] = self.settings.learning_rate * factor

    def _judge(self) -> float:
        aurocs = development_aurocs(self.model, self.dev)
        mean = fmean(aurocs.values()) if aurocs else 0.5
        self.epochs.append({"epoch": len(self.epochs) + 1, "auroc": mean, "aurocs": aurocs})
        if self._best_epoch() is self.epochs[-1]:
            self.run.save_weights(self.model)
        return mean

    def _best_epoch(self) -> dict[str, Any]:
        return max(self.epochs, key=itemgetter("auroc", "epoch"))
