"""Counts a corpus, source by source, in one pass."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from biasly.corpus.store.database import Corpus
from biasly.corpus.store.judged import Judged, judged_sentences
from biasly.corpus.store.schema import JUDGES
from biasly.measures.votes import SCORES, merge


@dataclass
class Counts:
    documents: set[int] = field(default_factory=set)
    words: Counter[int] = field(default_factory=Counter)
    sentiments: Counter[float] = field(default_factory=Counter)  # VADER gives four decimals
    answers: Counter[int] = field(default_factory=Counter)
    # Of the sentences that have all their answers.
    scores: Counter[float] = field(default_factory=Counter)
    classes: Counter[int] = field(default_factory=Counter)
    positives: int = 0

    def add(self, one: Judged) -> None:
        self.documents.add(one.document)
        self.words[len(one.text.split())] += 1
        self.sentiments[one.sentiment] += 1
        self.answers[len(one.answers)] += 1
        if len(one.answers) >= JUDGES:
            merged = merge([answer.vote for answer in one.answers])
            self.scores[merged.score] += 1
            self.classes[merged.rounded] += 1
            self.positives += merged.racist

    def figures(self) -> dict[str, Any]:
        return {
            "documents": len(self.documents),
            "sentences": self.words.total(),
            "words": _spread(self.words),
            "sentiment": _spread(self.sentiments),
            "judgements": sum(size * count for size, count in self.answers.items()),
            "labelled": self.classes.total(),
            "positives": self.positives,
            "classes": [self.classes[score] for score in SCORES],
        }


def count(corpus: Corpus) -> tuple[dict[str, Counts], Counts]:
    """For each source, and for all together."""
    sources: dict[str, Counts] = defaultdict(Counts)
    whole = Counts()
    with corpus.reading() as connection:
        for one in judged_sentences(connection):
            sources[one.source].add(one)
            whole.add(one)
    return dict(sorted(sources.items())), whole


def table(sources: dict[str, Counts], whole: Counts) -> list[list[str]]:
    """The headings, then a row for each source."""
    rows = [["Source", "Documents", "Sentences", "Words", "Sentiment", "Labelled", "Biased"]]
    rows[0].append("Classes 0 to 5")
    for name, counts in [*sources.items(), *[("All", whole)] * (len(sources) > 1)]:
        found = counts.figures()
        rows.append(
            [
                name,
                *(f"{found[key]:,}" for key in ("documents", "sentences")),
                f"{found['words']['mean']:.1f}",
                "{mean:.3f} ({lowest:.2f} to {highest:.2f})".format(**found["sentiment"]),
                *(f"{found[key]:,}" for key in ("labelled", "positives")),
                " / ".join(f"{size:,}" for size in found["classes"]),
            ]
        )
    return rows


def _spread(counts: Counter[Any]) -> dict[str, float] | None:
    if not counts:
        return None
    mean = sum(value * size for value, size in counts.items()) / counts.total()
    return {"mean": mean, "lowest": min(counts), "highest": max(counts)}
