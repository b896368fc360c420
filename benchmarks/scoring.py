"""What the quality benchmarks share: their options, seeded samples, verdicts and tables."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from random import Random

import click

from biasly import Detector, Verdict
from biasly.lab.data.corpora import load_corpus
from biasly.lab.data.example import Example, Split

MODEL_OPTION = click.option(
    "--model", help="A model folder or hf:owner/name. The bundled model if left out."
)
DEV_OPTION = click.option(
    "--dev", is_flag=True, help="Use development splits: the ones to choose models by."
)
ROWS_OPTION = click.option(
    "--rows",
    type=click.IntRange(min=2),
    help="Cap every figure at a seeded sample of this many rows, for a quick look.",
)

cached_corpus = cache(load_corpus)


class Evaluator:
    """One model on one split. It scores each distinct text once."""

    def __init__(self, model: str | None, dev: bool = False, max_rows: int | None = None) -> None:
        self.model, self.detector = model, Detector(model=model)
        self.split: Split = "dev" if dev else "test"
        self._max_rows = max_rows
        self._verdicts: dict[str, Verdict] = {}

    def rows(self, *corpora: str, keep: Callable[[Example], object] = bool) -> list[Example]:
        """The split's rows in a seeded order, so that the first few are a random sample."""
        rows = [row for name in corpora for row in cached_corpus(name)]
        rows = [row for row in rows if row.split == self.split and keep(row)]
        Random(0).shuffle(rows)
        return rows

    def limit(self, usual: int | None = None) -> int | None:
        """The size of a sample: its usual one, or the user's cap if that is lower. None is all."""
        return min(filter(None, (usual, self._max_rows)), default=None)

    def verdicts(self, texts: Iterable[str]) -> list[Verdict]:
        given = list(texts)
        new = [text for text in dict.fromkeys(given) if text not in self._verdicts]
        self._verdicts.update(zip(new, self.detector.check_many(new), strict=True))
        return [self._verdicts[text] for text in given]

    def flags(self, texts: Iterable[str]) -> list[bool]:
        return [verdict.flagged for verdict in self.verdicts(texts)]


@dataclass(frozen=True)
class Target:
    percent: float
    is_ceiling: bool = False

    def is_met(self, percent: float) -> bool:
        """It judges the figure as printed, to one decimal place."""
        printed = round(percent, 1)
        return printed <= self.percent if self.is_ceiling else printed >= self.percent

    def __str__(self) -> str:
        return f"at most {self.percent}" if self.is_ceiling else str(self.percent)


def at_most(percent: float) -> Target:
    return Target(percent, is_ceiling=True)


@dataclass(frozen=True)
class Result:
    name: str
    rows: str  # how many the figure rests on
    figure: str
    percent: float
    target: Target | None = None

    @property
    def is_missed(self) -> bool:
        return self.target is not None and not self.target.is_met(self.percent)


def echo_header(*titles: str) -> None:
    click.echo()
    echo_row(*titles)
    click.echo("|---" * len(titles) + "|")


def echo_row(*cells: object) -> None:
    click.echo(f"| {' | '.join(map(str, cells))} |")


def stratified_sample(
    positives: Sequence[Example], negatives: Sequence[Example], size: int | None
) -> list[Example]:
    """The rarer class is kept whole, up to half the sample. AUROC ignores the classes' shares."""
    rarer, commoner = sorted((positives, negatives), key=len)
    size = size or len(rarer) + len(commoner)
    kept = rarer[: size // 2]
    return [*kept, *commoner[: size - len(kept)]]
