"""The settings of the queue and the hooks. Secrets come only from the environment."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from biasly.errors import BiaslyError
from biasly.review.platforms import configured_platforms
from biasly.review.platforms.base import Platform
from biasly.review.store.database import ReviewStore
from biasly.review.webhook import DecisionWebhook


@dataclass(frozen=True, slots=True)
class ReviewSettings:
    database: str | None = field(repr=False)
    keep_days: float
    webhook: DecisionWebhook | None
    platforms: Sequence[Platform]

    @classmethod
    def checked(
        cls, database: str | None, keep_days: float, webhook: str | None, env: Mapping[str, str]
    ) -> Self:
        """Raises BiaslyError for settings that cannot work, and creates the database."""
        platforms = configured_platforms(env)
        needing = [
            f"The {platform.title} hook" for platform in platforms if platform.needs_database
        ]
        if not database and (needing := [*needing, *(["--review-webhook"] if webhook else [])]):
            raise BiaslyError(
                f"{needing[0]} needs a database, to keep its work across restarts.\n"
                "Add: --review-db review.db"
            )
        settings = cls(
            database, keep_days, DecisionWebhook(webhook, env) if webhook else None, platforms
        )
        if database:
            settings.open_store().close()
        return settings

    def startup_messages(self) -> Iterator[str]:
        if self.database:
            yield (
                f"Held and reported texts are stored for {self.keep_days:g} days. Moderators "
                "sign in to /review with a link from: biasly review invite NAME"
            )
        for platform in self.platforms:
            yield f"The {platform.title} hook is at /hooks/{platform.name}."
            if platform.needs_database and not platform.forwards:
                yield (
                    f"Without {platform.variable('URL')}, its flagged posts go to /review, "
                    f"and nothing is changed in {platform.title}."
                )

    def open_store(self) -> ReviewStore:
        return ReviewStore(
            str(self.database), create=True, keep_days=self.keep_days, webhook=bool(self.webhook)
        )
