"""Prepares labelled texts: merges repeats, scores them, and notices how they were chosen."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from statistics import fmean
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from biasly.adapt.features import Booleans, FeatureReader, Floats, Sentences, windows_of
from biasly.adapt.graph import Graph
from biasly.detect.labels import Label
from biasly.detect.verdict import Verdict
from biasly.errors import BiaslyError
from biasly.scan.evaluate import repeat_hash
from biasly.scan.scorer import Scorer, text_hash

MAX_ROWS = 20_000
MIN_ROWS = 10  # of each answer
# Harmless, rude and prejudiced sentences in many languages, which a language model wrote.
_GENERAL = Path(__file__).with_name("general.txt")

# It wraps the results of one pass of the model, given their number, to show progress.
Progress = Callable[[Iterable[Any], int], Iterable[Any]]


@dataclass(frozen=True)
class LabelledTexts:
    label: Label
    pairs: Iterable[tuple[str, bool]]
    is_queue: bool = False  # known to have been chosen by the model's flags
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Scored:
    """Some texts, as the model reads them before it is adapted."""

    scores: Floats  # as its verdicts give them
    has_label: Booleans
    whole_scores: Floats  # those that any other threshold would be compared with
    sentences: Sentences | None  # from a model that takes a correction

    def take(self, texts: Booleans) -> Self:
        parts = self.scores[texts], self.has_label[texts], self.whole_scores[texts]
        return type(self)(*parts, self.sentences and self.sentences.take(texts))


@dataclass(frozen=True)
class Rows:
    label: Label
    threshold: float
    scored: Scored
    truths: Booleans
    groups: NDArray[np.int64]  # near repeats share one
    only_flagged: bool
    general: Scored  # sentences of many kinds and languages, which have no labels
    notes: Sequence[str] = ()


class RowScorer:
    def __init__(self, scorer: Scorer, label: Label, progress: Progress) -> None:
        self._scorer, self._label, self._progress = scorer, label, progress
        column = Graph(scorer.folder).column(label)
        self._reader = None if column is None else FeatureReader(scorer.detector, label, column)

    def general(self) -> Scored:
        scores, sentences = self._read_whole(_GENERAL.read_text("utf-8").splitlines())
        has_label = scores >= self._scorer.detector.thresholds[self._label]
        return Scored(scores, has_label, scores, sentences)

    def score(self, texts: Sequence[str], verdicts: Sequence[Verdict] = ()) -> Scored:
        """`verdicts` are the texts' own, if they are known already."""
        verdicts = verdicts or self.verdicts(texts)
        scores = np.array([verdict.scores[self._label] for verdict in verdicts])
        has_label = np.array([self._label in verdict.labels for verdict in verdicts])
        return Scored(scores, has_label, *self._read_whole(texts))

    def verdicts(self, texts: Sequence[str]) -> list[Verdict]:
        return list(self._progress(self._scorer.score(texts), len(texts)))

    def _read_whole(self, texts: Sequence[str]) -> tuple[Floats, Sentences | None]:
        if self._reader:
            read = self._progress(self._reader.read(texts), len(texts))
            sentences = self._reader.joined(list(read))
            return sentences.text_scores(), sentences
        # Thresholds of 1 keep a flagged text from taking the scores of its reread sentences.
        folder = self._scorer.folder
        whole = {"short_cut": False, "thresholds": dict.fromkeys(folder.labels, 1)}
        scorer = Scorer(model=folder.path, **self._scorer.settings | whole)
        verdicts = self._progress(scorer.score(texts), len(texts))
        return np.array([verdict.scores[self._label] for verdict in verdicts]), None


def prepare_rows(labelled: LabelledTexts, scorer: Scorer, progress: Progress) -> Rows:
    label, (truth_of, notes) = labelled.label, _distinct(labelled.pairs)
    texts, notes = list(truth_of), [*labelled.notes, *notes]

    def keep(chosen: Sequence[bool], note: str) -> None:
        if left_out := chosen.count(False):
            notes.append(note.format(_counted(left_out, "text")))
        texts[:], verdicts[:] = list(compress(texts, chosen)), list(compress(verdicts, chosen))
        _check_enough([truth_of[text] for text in texts], label, notes)

    verdicts: list[Verdict] = []
    pipeline = scorer.detector.pipeline
    keep([bool(windows_of(text, pipeline)) for text in texts], "Left out {} with nothing to read.")
    row_scorer = RowScorer(scorer, label, progress)
    verdicts += row_scorer.verdicts(texts)
    keep(
        ["always_flag" not in verdict.notes for verdict in verdicts],
        "Left out {} that your terms flag, whatever the model says.",
    )
    # Were these a fair sample of a site, few of its acceptable texts would be flagged.
    acceptable = [one for text, one in zip(texts, verdicts, strict=True) if not truth_of[text]]
    flagged_share = fmean(one.flagged or label in one.labels for one in acceptable)
    only_flagged = labelled.is_queue or flagged_share > 0.5
    if only_flagged:
        keep(
            [label in verdict.labels for verdict in verdicts],
            f"Left out {{}} that the model does not flag for {label}. Among mostly flagged texts, "
            "those are no fair sample of what it lets through.",
        )
    return Rows(
        label=label,
        threshold=scorer.detector.thresholds[label],
        scored=row_scorer.score(texts, verdicts),
        truths=np.array([truth_of[text] for text in texts]),
        groups=np.array(list(map(repeat_hash, texts))),
        only_flagged=only_flagged,
        general=row_scorer.general(),
        notes=notes,
    )


def _distinct(pairs: Iterable[tuple[str, bool]]) -> tuple[dict[str, bool], list[str]]:
    """Each text once, with the answer of half its rows or more, in an order of their own."""
    answers: defaultdict[str, list[bool]] = defaultdict(list)
    for text, truth in pairs:
        answers[text].append(truth)
    notes = []
    if repeats := sum(map(len, answers.values())) - len(answers):
        notes.append(f"Left out {_counted(repeats, 'repeat')}, so that each text counts once.")
    if len(answers) > MAX_ROWS:
        notes.append(f"A random {MAX_ROWS:,} of the {len(answers):,} texts are used.")
    texts = sorted(answers, key=text_hash)[:MAX_ROWS]
    return {text: fmean(answers[text]) >= 0.5 for text in texts}, notes


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _check_enough(truths: Sequence[bool], label: Label, notes: Sequence[str]) -> None:
    yes, no = truths.count(True), truths.count(False)
    if min(yes, no) < MIN_ROWS:
        problem = (
            f"There are {yes:,} texts with {label} and {no:,} without, and adapting needs "
            f"{MIN_ROWS} of each."
        )
        raise BiaslyError("\n".join([problem, *notes, "Label more. About 300 in all work well."]))
