"""From a finished run to a model folder."""

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from rich.console import Console
from tokenizers import Tokenizer

from biasly.detect.detector import Detector
from biasly.detect.folder import CONFIG, FORMAT, GRAPH, HEADS, TOKENIZER, open_model, sha256
from biasly.detect.runtime import Runtime
from biasly.detect.sentences import RULE
from biasly.errors import BiaslyError
from biasly.lab.calibration import calibrate
from biasly.lab.card import CARD, updated_card
from biasly.lab.experiment import Experiment
from biasly.lab.graph import NamedScores, write_graph
from biasly.lab.judging import Judges, choose_judges
from biasly.lab.operating_point import choose_thresholds, error_rates
from biasly.lab.runs import Run
from biasly.lab.splits import load_splits

_PARITY_TEXTS = 500
_MOST_MEAN_GAP = 0.02  # between an int8 score and PyTorch's


def export(experiment: Experiment, output: Path, console: Console) -> str:
    """Write the model folder, and give its id."""
    if output.exists() and any(output.iterdir()) and not (output / GRAPH).exists():
        raise BiaslyError(f"{output} holds other files. Name a new folder, or a model's.")
    run = Run(experiment)
    run.require_finished()
    console.print("Reading the corpora")
    return write_folder(run, choose_judges(experiment, load_splits(()).dev), output, console)


def write_folder(run: Run, judges: Judges, output: Path, console: Console) -> str:
    settings, model = run.experiment.export, run.trained_model()
    console.print("Calibrating on the development splits")
    calibration = calibrate(model, judges)
    # Severity is built on the hate and toxicity heads.
    graded = {"hate", "toxicity"} <= set(judges.by_label)
    scorer = NamedScores(model, [*judges.by_label, *(HEADS[-2:] if graded else ())])
    tokenizer = Tokenizer.from_str(model.encoder.tokenizer.to_str())
    tokenizer.no_truncation()
    texts = [row.text for rows in judges.corpora.values() for row in rows]
    sample = Random(0).sample(texts, min(len(texts), _PARITY_TEXTS))

    # Built aside, so that a failure leaves any model already at `output` as it was.
    with TemporaryDirectory() as temporary:
        draft = Path(temporary)
        console.print("Writing the int8 graph")
        write_graph(scorer, draft / GRAPH, sample[::2])
        tokenizer.save(str(draft / TOKENIZER), pretty=False)
        config: dict[str, Any] = {
            "format": FORMAT,
            "id": f"{settings.name}-{sha256(draft / GRAPH)[:8]}",
            "heads": scorer.heads,
            "thresholds": dict.fromkeys(judges.by_label, 1.0),  # until chosen below
            "window": _window(tokenizer, min(settings.window, run.experiment.model.max_tokens)),
            "sentence_rule": RULE,
            "sha256": {name: sha256(draft / name) for name in (GRAPH, TOKENIZER)},
            "calibration": calibration,
            "recipe": run.experiment.recipe,
        }
        _write_config(config, draft)
        config["gap_from_pytorch"] = check_parity(scorer, tokenizer, draft, sample)

        console.print("Choosing thresholds with the int8 model")
        detector = Detector(model=draft)
        scored = {
            name: [verdict.scores for verdict in detector.check_many(row.text for row in rows)]
            for name, rows in judges.corpora.items()
        }
        config["thresholds"] = choose_thresholds(judges, scored)
        config["error_rates"] = error_rates(judges, scored, config["thresholds"])
        _write_config(config, draft)
        (draft / CARD).write_text(updated_card(config, output / CARD), "utf-8")
        output.mkdir(parents=True, exist_ok=True)
        for file in draft.iterdir():
            shutil.copyfile(file, output / file.name)
    return str(config["id"])


@torch.no_grad()
def check_parity(
    scorer: NamedScores, tokenizer: Tokenizer, draft: Path, texts: Sequence[str]
) -> dict[str, float]:
    """How far the int8 graph's label scores are from PyTorch's. Too far is an error."""
    folder = open_model(draft)
    runtime, window = Runtime(folder, threads=1), folder.window
    gaps = []
    for text in texts:
        tokens = tokenizer.encode(text, add_special_tokens=False).ids[: window.room]
        input_ids = torch.tensor([[*window.prefix, *tokens, *window.suffix]])
        exact = dict(zip(scorer.heads, scorer(input_ids, torch.ones_like(input_ids)), strict=True))
        reading = runtime.read(tokens)
        gaps += [abs(reading[label] - exact[label].item()) for label in folder.thresholds]
    mean, largest = float(np.mean(gaps)), float(np.max(gaps))
    if not mean <= _MOST_MEAN_GAP:
        raise BiaslyError(
            f"The int8 scores differ from PyTorch's by {mean:.3f} on average, and the limit is "
            f"{_MOST_MEAN_GAP}.\nNothing was written: this encoder does not survive int8."
        )
    return {"mean": round(mean, 4), "largest": round(largest, 4), "texts": len(texts)}


def _window(tokenizer: Tokenizer, tokens: int) -> dict[str, Any]:
    """The special tokens that the tokenizer puts around a text."""
    probe = tokenizer.encode("a")
    own = [index for index, sequence in enumerate(probe.sequence_ids) if sequence is not None]
    return {"tokens": tokens, "prefix": probe.ids[: own[0]], "suffix": probe.ids[own[-1] + 1 :]}


def _write_config(config: dict[str, Any], folder: Path) -> None:
    (folder / CONFIG).write_text(json.dumps(config, indent=2) + "\n", "utf-8")
