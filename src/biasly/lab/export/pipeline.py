"""From a finished run to a model folder."""

import os
import shutil
import stat
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from rich.console import Console
from tokenizers import Tokenizer

from biasly.detect.folder import GRADES, GRAPH, TOKENIZER, open_model
from biasly.detect.runtime import Runtime
from biasly.errors import BiaslyError
from biasly.files import atomic_write
from biasly.lab.config.experiment import Experiment
from biasly.lab.data.batches import Chunks
from biasly.lab.data.splits import Splits, load_splits
from biasly.lab.export.calibration import Calibration, calibrate
from biasly.lab.export.card import CARD, error_table, updated_card
from biasly.lab.export.dev_sets import Judges, choose_judges
from biasly.lab.export.draft import Draft
from biasly.lab.export.exits import GUARDED, fit_exits, open_exits
from biasly.lab.export.explainer import fit_explainer
from biasly.lab.export.graph import NamedScores, write_graph
from biasly.lab.export.thresholds import choose_thresholds, error_rates
from biasly.lab.models.encoders.base import preparing
from biasly.lab.tasks.base import Task
from biasly.lab.train.runs import Run

_PARITY_TEXTS = 500
_MOST_MEAN_GAP = 0.02  # between an int8 score and PyTorch's
# The better of those tried on development rows, by F1.
_EXPLAINING = {"word_threshold": 0.3, "group_threshold": 0.5}


def export(experiment: Experiment, output: Path, console: Console) -> str:
    """Write the model folder, and give its id."""
    output = output.resolve()
    if output.exists() and any(output.iterdir()) and not (output / GRAPH).exists():
        raise BiaslyError(f"{output} holds other files. Name a new folder, or a model's.")
    if output == Path.cwd() or os.path.ismount(output):  # neither can be swapped for a new folder
        raise BiaslyError(f"{output} is in use, and cannot be replaced. Name a folder inside it.")
    if experiment.task in ("mlm", "hashtags"):
        raise BiaslyError(
            "This experiment only pre-trains, so its model scores no label.\n"
            "Name it as start.experiment in another, and export that."
        )
    run = Run(experiment)
    run.require_finished()
    console.print("Reading the corpora")
    splits = load_splits(experiment)
    return write_folder(run, splits, output, console)


def write_folder(run: Run, splits: Splits, output: Path, console: Console) -> str:
    settings, judges = run.experiment.export, choose_judges(run.experiment, run.task(), splits.dev)
    test = {
        name: list(filter(None, map(run.task().admit, splits.test.get(name, ()))))
        for name in judges.corpora
    }
    scorer, calibration = _scorer(run, splits, judges, console)
    encoder = scorer.model.encoder
    tokenizer = Tokenizer.from_str(encoder.tokenizer.to_str())
    tokenizer.no_truncation()
    texts = [row.text for rows in judges.corpora.values() for row in rows]
    sample = Random(0).sample(texts, min(len(texts), _PARITY_TEXTS))

    output.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(output) as path:
        path.mkdir()
        console.print("Writing the graph")
        draft = Draft(path, settings.name)
        int8 = settings.int8 and encoder.is_transformer
        write_graph(scorer, draft.path / GRAPH, int8, sample[::2])
        tokenizer.save(str(draft.path / TOKENIZER), pretty=False)
        draft.update(
            heads=scorer.heads,
            thresholds=dict.fromkeys(judges.by_label, 1.0),  # until chosen below
            window=_window(tokenizer, run.experiment),
            batches=int8 and encoder.is_bert,
            calibration=calibration.described(judges),
            recipe=run.experiment.recipe,
            **({"preparation": encoder.steps} if encoder.steps else {}),
        )
        draft.update(gap_from_pytorch=check_parity(scorer, tokenizer, draft.path, sample))

        console.print("Choosing thresholds with that graph")
        scored = draft.score(judges.corpora)
        draft.update(thresholds=choose_thresholds(judges, scored))
        if scorer.exits:
            open_exits(draft, judges, scored, settings)
        if scorer.explainer:
            draft.update(explaining={"groups": scorer.explainer.groups, **_EXPLAINING})
        rates = error_rates(
            replace(judges, corpora=test), draft.score(test), draft.config["thresholds"]
        )
        draft.update(error_rates=rates)
        (draft.path / CARD).write_text(updated_card(draft.config, output / CARD), "utf-8")
        if output.exists():
            _copy_other_files(output, path)
    console.print("\n".join(["On held-out rows:", *error_table(draft.config)]))
    return str(draft.config["id"])


def _copy_other_files(old: Path, new: Path) -> None:
    def copy(source: str, target: str) -> None:  # writable, so that it can be flushed to disk
        Path(shutil.copy2(source, target)).chmod(Path(source).stat().st_mode | stat.S_IWUSR)

    exported = [file.name for file in new.iterdir()]
    shutil.copytree(
        old,
        new,
        symlinks=True,
        ignore=lambda folder, _: exported if Path(folder) == old else (),
        copy_function=copy,
        dirs_exist_ok=True,
    )


def _scorer(
    run: Run, splits: Splits, judges: Judges, console: Console
) -> tuple[NamedScores, Calibration]:
    settings, model = run.experiment.export, run.trained_model()
    heads, explainer, exits = [*judges.by_label, *_grades(model.task, judges)], None, None
    if settings.exits and not set(GUARDED) <= set(heads):
        raise BiaslyError("export.exits needs a model that scores hate and toxicity. Take it out.")
    if settings.explain:
        console.print("Learning to explain")
        explainer = fit_explainer(model, splits.train)
    if settings.exits:
        console.print("Fitting the early exits")
        chunks = Chunks(run.experiment, model.task, splits.train, model.encoder)
        exits = fit_exits(model, chunks, settings.exits)
    console.print("Calibrating on the development splits")
    calibration = calibrate(model, judges)
    return NamedScores(model, heads, calibration, explainer, exits), calibration


@torch.no_grad()
def check_parity(
    scorer: NamedScores, tokenizer: Tokenizer, draft: Path, texts: Sequence[str]
) -> dict[str, float]:
    """How far the graph's label scores are from PyTorch's. Too far is an error."""
    folder = open_model(draft)
    runtime, window = Runtime(folder, threads=1), folder.window
    gaps, prepare = [], preparing(folder.preparation)
    for text in texts:
        tokens = tokenizer.encode(prepare(text), add_special_tokens=False).ids[: window.capacity]
        tokens = tokens or [0] * scorer.model.encoder.stride
        input_ids = torch.tensor([[*window.prefix, *tokens, *window.suffix]])
        exact = dict(zip(scorer.names, scorer(input_ids, torch.ones_like(input_ids)), strict=True))
        reading = runtime.score([tuple(tokens)], short_cut=False)[0].scores
        gaps += [abs(reading[label] - exact[label].item()) for label in folder.thresholds]
    mean, largest = float(np.mean(gaps)), float(np.max(gaps))
    if not mean <= _MOST_MEAN_GAP:
        raise BiaslyError(
            f"The graph's scores differ from PyTorch's by {mean:.3f} on average, and the limit is "
            f"{_MOST_MEAN_GAP}.\nNothing was written. If the encoder does not survive int8, give: "
            "--set export.int8=false"
        )
    return {"mean": round(mean, 4), "largest": round(largest, 4), "texts": len(texts)}


def _grades(task: Task, judges: Judges) -> list[str]:
    if task.name == "labels" and not {"hate", "toxicity"} <= set(judges.by_label):
        return []  # its severity is built on those two heads
    if task.name == "labels" and not any(
        row.severity for rows in judges.corpora.values() for row in rows
    ):
        return []
    return [head for head in GRADES if head in task.scores(torch.zeros(1, task.outputs))]


def _window(tokenizer: Tokenizer, experiment: Experiment) -> dict[str, Any]:
    """Its size, and the special tokens that the tokenizer puts around a text."""
    model = experiment.model
    words = min(experiment.export.window, model.max_tokens)
    # A long sentence is cut in thirds of a window, and no cut may part a word from its letters.
    tokens = (words if model.stride == 1 else words - words % 3) * model.tokens_per_word
    probe = tokenizer.encode("a")
    own = [index for index, sequence in enumerate(probe.sequence_ids) if sequence is not None]
    return {"tokens": tokens, "prefix": probe.ids[: own[0]], "suffix": probe.ids[own[-1] + 1 :]}
