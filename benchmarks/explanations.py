"""How well the marked words and named groups match the annotators'."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.scoring import Evaluator, cached_corpus
from biasly import Verdict
from biasly.detect.folder import open_model
from biasly.lab.data.example import Example
from biasly.measures.metrics import ConfusionMatrix

Trial = tuple[str, int, ConfusionMatrix]  # its name, its number of texts, and its counts

_FEWEST_USES = 3  # of a word in the list


def explanations(evaluator: Evaluator) -> Iterator[Trial]:
    """It judges only the texts that the model labels as hate, and the groups that it knows."""
    if not (explaining := open_model(evaluator.model).explaining):
        return
    yield from _word_trials(evaluator)
    for name in ("HateXplain", "DynaHate"):
        rows = evaluator.rows(name.lower(), keep=lambda row: row.groups is not None)
        if caught := _caught(evaluator, rows):
            groups = [
                (group in (row.groups or ()), any(group in (s.groups or ()) for s in verdict.spans))
                for row, verdict in caught
                for group in explaining.groups
            ]
            yield f"{name}'s groups", len(caught), ConfusionMatrix.of(*np.array(groups).T)


def _word_trials(evaluator: Evaluator) -> Iterator[Trial]:
    caught = _caught(evaluator, evaluator.rows("hatexplain", keep=lambda row: row.rationale))
    if not caught:
        return
    listed = _word_list(
        [row for row in cached_corpus("hatexplain") if row.split == "train" and row.rationale]
    )
    words = [
        (at in (row.rationale or ()), _is_marked(word, verdict), word[0] in listed, True)
        for row, verdict in caught
        for at, word in enumerate(re.finditer(r"\S+", row.text))
    ]
    truth, *guesses = np.array(words).T
    for name, guess in zip(("the model", "a word list", "every word"), guesses, strict=True):
        yield f"HateXplain's words: {name}", len(caught), ConfusionMatrix.of(truth, guess)


def _caught(evaluator: Evaluator, rows: Sequence[Example]) -> list[tuple[Example, Verdict]]:
    sample = rows[: evaluator.limit()]
    pairs = zip(sample, evaluator.verdicts(row.text for row in sample), strict=True)
    return [(row, verdict) for row, verdict in pairs if "hate" in verdict.labels]


def _word_list(rows: Sequence[Example]) -> set[str]:
    """The words that the training posts' annotators marked more often than not."""
    used = Counter(word for row in rows for word in row.text.split())
    marked = Counter(row.text.split()[at] for row in rows for at in row.rationale or ())
    return {word for word, uses in used.items() if uses >= _FEWEST_USES and marked[word] > uses / 2}


def _is_marked(word: re.Match[str], verdict: Verdict) -> bool:
    runs = (run for span in verdict.spans for run in span.words or ())
    return any(run.start < word.end() and word.start() < run.end for run in runs)
