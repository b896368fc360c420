"""What each part of the recipe is worth: a short run with them all, and one without each."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from benchmarks.command import run_command
from benchmarks.suites import suite_rows
from biasly.detect.labels import Label
from biasly.lab.augment.disguises import respell
from biasly.lab.augment.variants import add_noise
from biasly.lab.config.experiment import Experiment, VariantsConfig
from biasly.lab.config.loading import load_experiment
from biasly.lab.data.batches import batches_by_length
from biasly.lab.data.corpora import load_corpus
from biasly.lab.data.example import Example
from biasly.lab.models.classifier import Classifier
from biasly.lab.train.hardware import predict_logits
from biasly.lab.train.loop import Trainer
from biasly.lab.train.runs import Run
from biasly.measures.metrics import auroc

_RECIPE = Path(__file__).parent.parent / "experiments" / "default.toml"
_ROWS = 1000  # of a development split, at most
_CAUGHT = 0.7

# Each row's changes to the settings, and the corpora that it leaves out.
_RUNS: dict[str, tuple[dict[str, Any], tuple[str, ...]]] = {
    "Every part": ({}, ()),
    "Every part, with another seed": ({"training.seed": 9}, ()),
    "No swapped group names": ({"variants.swap_group": 0}, ()),
    "No groups named in passing": ({"variants.name_group": 0}, ()),
    "No buried rows": ({"variants.bury": 0}, ()),
    "No disguised rows": ({"variants.disguise": 0}, ()),
    "A tokenizer that undoes no disguise": ({"model.undisguise": False}, ()),
    "No DynaHate or Hatemoji": ({}, ("dynahate", "hatemoji_build")),
    "No Davidson tweets": ({}, ("davidson",)),
}

Trial = tuple[str, Label, list[str], list[bool]]  # its name, its label, the texts, the truth


@click.command(help=__doc__)
@click.option("--share", default=1 / 6, help="Of the last pass's rows, for each run.")
def main(share: float) -> None:
    trials = list(_trials())
    harmless = {
        "Dialect flagged": suite_rows("African-American English", "dev"),
        "Named groups flagged": suite_rows("Non-toxic news comments that name a group", "dev"),
    }
    attacks = [row for row in _dev("dynahate") + _dev("hatexplain") if row.labels.get("hate") == 1]
    hateful = [row.text for row in _sample(attacks)]
    columns = [*(name for name, *_ in trials), *harmless]
    click.echo(f"| | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")

    def report(name: str, model: Classifier) -> None:
        metrics = [auroc(truth, _scores(model, label, texts)) for _, label, texts, truth in trials]
        # A short run is not calibrated, so each gets the threshold at which it catches as much.
        threshold = np.quantile(_scores(model, "hate", hateful), 1 - _CAUGHT)
        for rows in harmless.values():
            scores = _scores(model, "hate", [row.text for row in _sample(rows)])
            metrics.append(float(np.mean(scores >= threshold)))
        click.echo(f"| {name} | {' | '.join(f'{100 * figure:.1f}' for figure in metrics)} |")

    for name, (changes, left_out) in _RUNS.items():
        trainer = Trainer(Run(_shortened(changes, left_out, share)))
        for number in range(len(trainer.chunks)):
            trainer.train_chunk(trainer.chunks[number])
        report(name, trainer.model)


def _shortened(changes: dict[str, Any], left_out: Sequence[str], share: float) -> Experiment:
    """It starts from the pretrained encoder, since the earlier passes had every part."""
    whole = load_experiment(_RECIPE, {"training.batch_size": 32, **changes})
    corpora = {
        name: source.model_copy(update={"repeat": source.repeat * share})
        for name, source in whole.corpora.items()
        if name not in left_out
    }
    return whole.model_copy(update={"corpora": corpora, "start": None})


def _trials() -> Iterator[Trial]:
    random = Random(0)
    yield _trial("DynaHate", "hate", _dev("dynahate"))
    yield _trial("EDOS", "sexism", _dev("edos"))
    yield (plain := _trial("HateXplain", "hate", _dev("hatexplain")))
    _, label, texts, truth = plain
    calm = [row.text for row in suite_rows("GoEmotions, calm rows", "dev")]
    buried = [add_noise(text, calm, VariantsConfig(bury=1), random) for text in texts]
    yield "...buried", label, buried, truth
    for kind in ("misspelling", "leetspeak"):
        yield f"...{kind}", label, [respell(text, kind, 0.5, random) for text in texts], truth


def _trial(name: str, label: Label, rows: Sequence[Example]) -> Trial:
    known = _sample([row for row in rows if label in row.labels])
    return name, label, [row.text for row in known], [bool(row.has(label)) for row in known]


def _sample(rows: Sequence[Example]) -> list[Example]:
    return Random(0).sample(rows, min(len(rows), _ROWS))


@cache
def _dev(corpus: str) -> list[Example]:
    return [row for row in load_corpus(corpus) if row.split == "dev"]


def _scores(model: Classifier, label: Label, texts: Sequence[str]) -> NDArray[np.float32]:
    logits = predict_logits(model, batches_by_length(texts, model.encoder, 32))
    return model.task.scores(logits)[label].numpy()


if __name__ == "__main__":
    run_command(main)
