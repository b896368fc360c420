"""The steps from a finished run to a model folder."""

import os
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from rich.console import Console
from tokenizers import Tokenizer

from biasly.detect.folder import CARD, GRADES, GRAPH, TOKENIZER, open_model
from biasly.detect.runtime import Runtime
from biasly.errors import BiaslyError
from biasly.files import atomic_write
from biasly.lab.config.experiment import PRETRAINING_TASKS, Experiment
from biasly.lab.data.groups import TARGET_GROUPS
from biasly.lab.data.splits import Corpora, Splits, all_rows, at_most, load_splits, prepared
from biasly.lab.export.calibration import calibrate
from biasly.lab.export.card import error_table, updated_card
from biasly.lab.export.dev_sets import DevSets, choose_dev_sets
from biasly.lab.export.draft import DraftFolder
from biasly.lab.export.exits import calibrate_exits
from biasly.lab.export.graph import ExportedModel, write_graph
from biasly.lab.export.thresholds import choose_thresholds, error_rates
from biasly.lab.models.encoders.base import preprocessor
from biasly.lab.tasks.base import Task
from biasly.lab.tasks.multilabel import SEVERITY_LABELS
from biasly.lab.train.runs import Run

_PARITY_TEXTS = 500
_MIN_GROUP_ROWS = 15  # for a group to be named at all; swapped rows add to these


def export(experiment: Experiment, output: Path, console: Console) -> str:
    """Write the model folder, and return its id. A failure leaves `output` as it was."""
    output, run = output.resolve(), Run(experiment)
    if output.exists() and any(output.iterdir()) and not (output / GRAPH).exists():
        raise BiaslyError(f"{output} holds other files. Name a new folder, or a model's.")
    if output == Path.cwd() or os.path.ismount(output):  # neither can be swapped for a new folder
        raise BiaslyError(f"{output} is in use, and cannot be replaced. Name a folder inside it.")
    if experiment.task in PRETRAINING_TASKS:
        raise BiaslyError(
            "This experiment only pre-trains, so its model scores no label.\n"
            "Name it as start.experiment in another, and export that."
        )
    if not run.finished:
        raise BiaslyError(
            f"This experiment has no finished run in {run.folder}.\n"
            "Train it first, with biasly lab train and the same --data and --set."
        )
    console.print("Reading the corpora")
    output.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(output) as path:
        path.mkdir()
        draft = DraftFolder(path, experiment.export.name)
        _build(draft, run, load_splits(experiment), console)
        (path / CARD).write_text(updated_card(draft.config, output / CARD), "utf-8")
        if output.exists():
            _copy_other_files(output, path)
    console.print("\n".join(["On held-out rows:", *error_table(draft.config)]))
    return str(draft.config["id"])


def _build(draft: DraftFolder, run: Run, splits: Splits, console: Console) -> None:
    experiment, config, model = run.experiment, run.experiment.export, run.trained_model()
    task, encoder = model.task, model.encoder
    dev = choose_dev_sets(experiment, task, at_most(splits.dev, config.rows))
    groups = _learnt_groups(splits.train) if config.explain else []
    console.print("Calibrating on the development splits")
    calibration = calibrate(model, dev)
    texts = [row.text for row in all_rows(dev.corpora)]
    scorer = ExportedModel(model, _heads(task, dev), calibration, groups, texts)

    console.print("Writing the graph")
    sample = Random(0).sample(texts, min(len(texts), _PARITY_TEXTS))
    int8 = config.int8 and encoder.is_transformer
    write_graph(scorer, draft.path / GRAPH, int8, sample[::2])
    tokenizer = Tokenizer.from_str(encoder.tokenizer.to_str())
    tokenizer.no_truncation()
    tokenizer.save(str(draft.path / TOKENIZER), pretty=False)
    table = experiment.label_table
    named = {name for label in dev.by_label for name in (label, table[label].parent)}
    optional = {
        "preparation": encoder.steps,
        "languages": getattr(experiment.model, "languages", ()),
        "correction": (shape := scorer.correction_shape)
        and {"labels": list(task.labels), "shape": shape},
        "rereading": config.rereading.model_dump(exclude_none=True),
    }
    draft.update(
        heads=scorer.heads,
        labels={label: asdict(spec) for label, spec in table.items() if label in named},
        thresholds=dict.fromkeys(dev.by_label, 1.0),  # until they are chosen below
        window=_window(tokenizer, experiment),
        batches=int8 and encoder.is_bert,
        calibration=calibration.to_config(dev),
        recipe=experiment.recipe,
        **{name: value for name, value in optional.items() if value},
    )
    draft.update(
        gap_from_pytorch=check_parity(scorer, tokenizer, draft.path, sample, config.max_gap)
    )

    console.print("Choosing thresholds with that graph")
    scored = draft.score(dev.corpora)
    thresholds = choose_thresholds(dev, scored, experiment.label_parents, config)
    draft.update(thresholds=thresholds)
    if config.exits:
        calibrate_exits(draft, dev, scored, scorer.guarded, config)
    if groups:
        cutoffs = config.model_dump(include={"word_threshold", "group_threshold"})
        draft.update(explaining={"groups": groups, **cutoffs})
    test = prepared(at_most(splits.test, config.rows), dev.corpora, task.prepare)
    draft.update(error_rates=error_rates(dev, test, draft.score(test), thresholds))


@torch.no_grad()
def check_parity(
    scorer: ExportedModel, tokenizer: Tokenizer, path: Path, texts: Sequence[str], max_gap: float
) -> dict[str, float]:
    """How far the graph's label scores are from PyTorch's. Too far is an error."""
    folder = open_model(path)
    runtime, window = Runtime(folder, threads=1), folder.window
    gaps, prepare, encoder = [], preprocessor(folder.preparation), scorer.model.encoder
    for text in texts:
        if window.separator is None:
            tokens = tokenizer.encode(prepare(text), add_special_tokens=False).ids
            tokens = tokens[: window.capacity] or [0] * encoder.stride
        else:
            tokens = encoder.encode([text])[0][len(window.prefix) :][: window.capacity]
            tokens[-1] = window.separator
        input_ids = torch.tensor([[*window.prefix, *tokens, *window.suffix]])
        exact = dict(zip(scorer.names, scorer(input_ids, torch.ones_like(input_ids)), strict=True))
        # Of a model that scores sentences, both give the last sentence's scores last.
        scores = runtime.score([tuple(tokens)], short_cut=False)[0][-1].scores
        gaps += [abs(scores[label] - exact[label].flatten()[-1].item()) for label in folder.labels]
    mean, largest = float(np.mean(gaps)), float(np.max(gaps))
    if not mean <= max_gap:
        raise BiaslyError(
            f"The graph's scores differ from PyTorch's by {mean:.3f} on average, and the limit is "
            f"{max_gap}.\nNothing was written. If the encoder does not survive int8, give: "
            "--set export.int8=false"
        )
    return {"mean": round(mean, 4), "largest": round(largest, 4), "texts": len(texts)}


def _learnt_groups(train: Corpora) -> list[str]:
    rows = all_rows(train)
    counts = Counter(group for row in rows for group in row.groups or ())
    groups = [group for group in TARGET_GROUPS if counts[group] >= _MIN_GROUP_ROWS]
    if not (groups and any(row.rationale for row in rows)):
        raise BiaslyError(
            "export.explain learns from marked words and named targets, and no corpus has both.\n"
            "Train on hatexplain too, or set it to false."
        )
    return groups


def _heads(task: Task, dev: DevSets) -> list[str]:
    """The labels that have a development set, and severity if it could be calibrated too."""
    has_severity = task.name != "labels" or (
        dev.by_label.keys() >= set(SEVERITY_LABELS)
        and any(row.severity for row in all_rows(dev.corpora))
    )
    return [*dev.by_label, *(head for head in GRADES if has_severity and head in task.heads)]


def _window(tokenizer: Tokenizer, experiment: Experiment) -> dict[str, Any]:
    """The window's size, and the special tokens that the tokenizer puts around a text."""
    model = experiment.model
    words = min(experiment.export.window, model.max_tokens)
    # A long sentence is cut in thirds of a window, and no cut may part a word from its letters.
    tokens = (words if model.stride == 1 else words - words % 3) * model.tokens_per_word
    probe = tokenizer.encode("a")
    own = [index for index, sequence in enumerate(probe.sequence_ids) if sequence is not None]
    prefix, suffix = probe.ids[: own[0]], probe.ids[own[-1] + 1 :]
    if model.sentences:
        return {"tokens": tokens, "prefix": prefix, "suffix": [], "separator": suffix[0]}
    return {"tokens": tokens, "prefix": prefix, "suffix": suffix}


def _copy_other_files(old: Path, new: Path) -> None:
    exported = {os.fspath(old): [file.name for file in new.iterdir()]}
    shutil.copytree(old, new, True, lambda at, _: exported.get(at, ()), dirs_exist_ok=True)
