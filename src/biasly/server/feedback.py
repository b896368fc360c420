"""Where clients' corrections go: nowhere, unless the operator names a corpus."""

import logging
from collections.abc import Sequence

from biasly.errors import BiaslyError
from biasly.server.refusal import Cause, Refusal

LONGEST_FEEDBACK = 20_480  # code points; people will have to read it


class Inbox:
    def __init__(self, place: str | None) -> None:
        self._feedback = None
        if place:
            from biasly.corpus.collect.feedback import Feedback  # it needs the corpus extra

            self._feedback = Feedback(place)

    def keep(self, text: str, claims: Sequence[str]) -> bool:
        """Whether it was stored. This waits on a database, so keep it off the event loop."""
        try:
            return self._feedback is not None and self._feedback.keep(text, claims)
        except BiaslyError as error:
            logging.getLogger("biasly").error("Feedback was not stored. %s", error)
            message = "The feedback could not be stored. Send it again later."
            raise Refusal(message, Cause.OVERLOADED, {"Retry-After": "60"}) from None
