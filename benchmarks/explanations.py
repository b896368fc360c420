"""How well the marked words and named groups match the annotators'."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from biasly import Detector, Verdict
from biasly.lab.data.corpora import load_corpus
from biasly.lab.data.example import Example, Split
from biasly.lab.data.groups import TARGET_GROUPS
from biasly.measures.metrics import ConfusionMatrix

Flagged = list[tuple[Example, Verdict]]

_FEWEST_USES = 3  # of a word in the list


def explanations(detector: Detector, split: Split) -> Iterator[tuple[str, int, ConfusionMatrix]]:
    """Each trial's name, its number of texts, and its counts. Only flagged texts are explained."""
    posts = load_corpus("hatexplain")
    flagged = _flagged(detector, [row for row in posts if row.split == split and row.rationale])
    if not flagged or flagged[0][1].spans[0].words is None:
        return
    listed = _word_list([row for row in posts if row.split == "train" and row.rationale])
    words = [
        (at in (row.rationale or ()), _is_marked(word, verdict), word[0] in listed, True)
        for row, verdict in flagged
        for at, word in enumerate(re.finditer(r"\S+", row.text))
    ]
    truth, *guesses = np.array(words).T
    for name, guess in zip(("the model", "a word list", "every word"), guesses, strict=True):
        yield f"HateXplain's words: {name}", len(flagged), ConfusionMatrix.of(truth, guess)
    for name in ("HateXplain", "DynaHate"):
        rows = [row for row in load_corpus(name.lower()) if row.split == split]
        flagged = _flagged(detector, [row for row in rows if row.groups is not None])
        groups = [
            (group in (row.groups or ()), any(group in (s.groups or ()) for s in verdict.spans))
            for row, verdict in flagged
            for group in TARGET_GROUPS
        ]
        yield f"{name}'s groups", len(flagged), ConfusionMatrix.of(*np.array(groups).T)


def _flagged(detector: Detector, rows: Sequence[Example]) -> Flagged:
    verdicts = detector.check_many([row.text for row in rows])
    return [(row, verdict) for row, verdict in zip(rows, verdicts, strict=True) if verdict.flagged]


def _word_list(rows: Sequence[Example]) -> set[str]:
    """The words that the training posts' annotators marked more often than not."""
    used = Counter(word for row in rows for word in row.text.split())
    marked = Counter(row.text.split()[at] for row in rows for at in row.rationale or ())
    return {word for word, uses in used.items() if uses >= _FEWEST_USES and marked[word] > uses / 2}


def _is_marked(word: re.Match[str], verdict: Verdict) -> bool:
    runs = (run for span in verdict.spans for run in span.words or ())
    return any(run.start < word.end() and word.start() < run.end for run in runs)
