"""Takes in the texts that clients of the service say were judged wrongly."""

from collections.abc import Sequence

from biasly.corpus.preprocess.documents import Document
from biasly.corpus.store.database import Corpus
from biasly.corpus.store.intake import Intake


class Feedback:
    def __init__(self, place: str) -> None:
        self._corpus = Corpus(place, create=True)

    def keep(self, text: str, claims: Sequence[str]) -> bool:
        """False for a text that is empty, or was deleted for good."""
        intake = Intake(self._corpus)
        intake.add([Document(text, "feedback", reported_as=" ".join(claims) or "harmless")])
        return intake.tally["sentences put first in the queue"] > 0
