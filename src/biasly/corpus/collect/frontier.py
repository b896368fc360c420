"""The pages that a crawl has yet to fetch.

They are kept in the corpus, and a page's texts and links are written together. So a crawl that is
killed at any point goes on to the same corpus, which Scrapy's own job folder does not promise.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select, update

from biasly.corpus.preprocess.documents import Document
from biasly.corpus.preprocess.similarity import stable_hash
from biasly.corpus.store.database import insert_new
from biasly.corpus.store.intake import Intake
from biasly.corpus.store.schema import crawls, visits


class Visit(NamedTuple):
    url: str
    depth: int = 0


@dataclass(frozen=True)
class Findings:
    documents: Sequence[Document] = ()
    links: Iterable[Visit] = ()
    again: bool = False  # in the next round, since it failed, or lists pages and may list more


class Frontier:
    """A round ends when no page waits, or at `most_pages`. A run that is cut short ends none."""

    def __init__(
        self, intake: Intake, rules: str, starts: Sequence[str], most_pages: int, *, refetch: bool
    ) -> None:
        """Under other `rules` a page would give other texts, so those are another crawl."""
        self.intake, self._corpus, self._most_pages = intake, intake.corpus, most_pages
        name = f"{stable_hash(' '.join([rules, *sorted(starts)])):x}"
        with self._corpus.writing() as connection:
            insert_new(connection, crawls, [{"name": name}])
            self._id, _, fetched = connection.execute(select(crawls).filter_by(name=name)).one()
            self.fetched: int = fetched or 0
            if fetched is None:
                seen = update(visits).filter_by(crawl_id=self._id)
                due = seen if refetch else seen.filter_by(again=True)
                connection.execute(due.values(waiting=True))
                self._count(connection, 0)
            self._add(connection, map(Visit, starts))

    def next(self) -> Visit | None:
        query = (
            select(visits.c.url, visits.c.depth).filter_by(**self._waiting).order_by(visits.c.id)
        )
        with self._corpus.writing() as connection:
            found = connection.execute(query.limit(1)).first()
            if found and self.fetched < self._most_pages:
                return Visit(*found)
            self._count(connection, None)
        return None

    def finish(self, visit: Visit, found: Findings) -> None:
        prepared = self.intake.prepare(found.documents)
        this = update(visits).filter_by(crawl_id=self._id, url=visit.url)
        with self._corpus.writing() as connection:
            self.intake.store(connection, prepared)
            self._add(connection, found.links)
            connection.execute(this.values(waiting=False, again=found.again))
            self._count(connection, self.fetched + 1)
        self.fetched += 1

    def left(self) -> int:
        with self._corpus.reading() as connection:
            query = select(func.count()).select_from(visits).filter_by(**self._waiting)
            return connection.execute(query).scalar_one()

    @property
    def _waiting(self) -> dict[str, Any]:
        return {"crawl_id": self._id, "waiting": True}

    def _add(self, connection: Connection, links: Iterable[Visit]) -> None:
        rows = [{**self._waiting, **link._asdict(), "again": False} for link in links]
        insert_new(connection, visits, rows)

    def _count(self, connection: Connection, fetched: int | None) -> None:
        connection.execute(update(crawls).filter_by(id=self._id).values(fetched=fetched))
