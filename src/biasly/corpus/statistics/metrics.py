"""Computes each source's statistics in one pass over the corpus."""

from collections import Counter, defaultdict
from typing import Any

from biasly.corpus.preprocess.documents import spaced
from biasly.corpus.store.database import Corpus
from biasly.corpus.store.records import SentenceRecord, iter_records
from biasly.corpus.store.schema import JUDGEMENTS_PER_SENTENCE
from biasly.measures.votes import SCORES, merge

_FORMATS = {
    "Documents": "{documents:,}",
    "Sentences": "{sentences:,}",
    "Words": "{words[mean]:.1f}",
    "Sentiment": "{sentiment[mean]:.3f} ({sentiment[lowest]:.2f} to {sentiment[highest]:.2f})",
    "Labelled": "{labelled:,}",
    "Biased": "{positives:,}",
}


class SourceStats:
    def __init__(self) -> None:
        self.documents: set[int] = set()
        self.lengths: Counter[int] = Counter()  # in words
        self.sentiments: Counter[float] = Counter()  # VADER rounds, so there are few values
        self.scores: Counter[float] = Counter()  # this and `classes` count labelled sentences only
        self.classes: Counter[int] = Counter()
        self.judgements = self.positives = 0

    def add(self, record: SentenceRecord) -> None:
        self.documents.add(record.document_id)
        self.lengths[len(spaced(record.text).split())] += 1
        self.sentiments[record.sentiment] += 1
        self.judgements += len(record.judgements)
        if len(record.judgements) >= JUDGEMENTS_PER_SENTENCE:
            merged = merge([judgement.vote for judgement in record.judgements])
            self.scores[merged.score] += 1
            self.classes[merged.rounded] += 1
            self.positives += merged.racist

    def metrics(self) -> dict[str, Any]:
        return {
            "documents": len(self.documents),
            "sentences": self.lengths.total(),
            "words": _summarise(self.lengths),
            "sentiment": _summarise(self.sentiments),
            "judgements": self.judgements,
            "labelled": self.classes.total(),
            "positives": self.positives,
            "classes": [self.classes[score] for score in SCORES],
        }


def compute_stats(corpus: Corpus) -> tuple[dict[str, SourceStats], SourceStats]:
    """The statistics of each source, and of the whole corpus."""
    sources: dict[str, SourceStats] = defaultdict(SourceStats)
    total = SourceStats()
    with corpus.reading() as connection:
        for record in iter_records(connection):
            sources[record.source].add(record)
            total.add(record)
    return dict(sorted(sources.items())), total


def stats_table(sources: dict[str, SourceStats], total: SourceStats) -> list[list[str]]:
    """The headings, a row for each source, and one for the total if there are several."""
    rows = [["Source", *_FORMATS, "Classes 0 to 5"]]
    for name, stats in [*sources.items(), *[("All", total)] * (len(sources) > 1)]:
        metrics = stats.metrics()
        classes = " / ".join(f"{count:,}" for count in metrics["classes"])
        rows.append([name, *(cell.format(**metrics) for cell in _FORMATS.values()), classes])
    return rows


def _summarise(counts: Counter[Any]) -> dict[str, float] | None:
    if not counts:
        return None
    mean = sum(value * count for value, count in counts.items()) / counts.total()
    return {"mean": mean, "lowest": min(counts), "highest": max(counts)}
