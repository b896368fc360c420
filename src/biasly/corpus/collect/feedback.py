"""Stores the texts that the service's clients report as wrongly judged."""

from collections.abc import Sequence

from biasly.corpus.preprocess.documents import Document
from biasly.corpus.store.database import Corpus
from biasly.corpus.store.ingest import Ingestor


class Feedback:
    def __init__(self, place: str) -> None:
        self._corpus = Corpus(place, create=True)

    def keep(self, text: str, claims: Sequence[str]) -> bool:
        """Return False if the text is empty or banned, and so was not stored."""
        ingestor = Ingestor(self._corpus)
        ingestor.add([Document(text, "feedback", reported_as=" ".join(claims) or "harmless")])
        return ingestor.counts["sentences put first in the queue"] > 0
