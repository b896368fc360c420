"""The review database."""

from pathlib import Path

from biasly.database.engine import Database
from biasly.errors import BiaslyError
from biasly.review.store import schema

DAY = 86_400  # seconds


class UnknownItemError(BiaslyError):
    """No item has that id."""


class ConflictError(BiaslyError):
    """The item's state does not allow that. Nothing was changed."""


class ReviewStore(Database):
    noun, flag, how_to_start = "review queue", "--review-db", "biasly serve --review-db FILE"
    metadata = schema.metadata
    migrations = Path(__file__).with_name("migrations")
    version_table = "biasly_review_version"
    advisory_lock_id = int.from_bytes(b"review")
    lock_timeout = 3

    def __init__(
        self, location: str, *, create: bool = False, keep_days: float = 90, webhook: bool = False
    ) -> None:
        """New texts expire after `keep_days`. With `webhook`, decisions enter the outbox."""
        super().__init__(location, create=create)
        self.keep_seconds, self.has_webhook = keep_days * DAY, webhook
