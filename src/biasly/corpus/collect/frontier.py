"""The crawl frontier: the pages that a crawl has yet to fetch.

It is stored in the corpus, and a page's texts and links are written in one transaction. A killed
crawl therefore resumes to the same corpus, which Scrapy's own job folder does not guarantee.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, func, select, update

from biasly.corpus.preprocess.documents import Document
from biasly.corpus.preprocess.similarity import stable_hash
from biasly.corpus.store.ingest import Ingestor
from biasly.corpus.store.schema import crawls, visits
from biasly.database.sql import insert_or_ignore


class Visit(NamedTuple):
    url: str
    depth: int = 0


class PageResult(NamedTuple):
    documents: Sequence[Document] = ()
    links: Iterable[Visit] = ()
    revisit: bool = False  # in the next round, because it failed or may list more pages by then


class Frontier:
    """A round ends when no page is waiting, or at `max_pages`. An interrupted one is resumed."""

    def __init__(
        self, ingestor: Ingestor, rules: str, starts: Sequence[str], max_pages: int, refetch: bool
    ) -> None:
        """Other `rules` would extract other texts from a page, so they make a separate crawl."""
        self._ingestor, self._corpus, self._max_pages = ingestor, ingestor.corpus, max_pages
        name = f"{stable_hash(' '.join([rules, *sorted(starts)])):x}"
        with self._corpus.writing() as connection:
            insert_or_ignore(connection, crawls, [{"name": name}])
            self._id, _, fetched = connection.execute(select(crawls).filter_by(name=name)).one()
            self.fetched: int = fetched or 0
            self._waiting = {"crawl_id": self._id, "waiting": True}
            if fetched is None:
                seen = update(visits).filter_by(crawl_id=self._id)
                due = seen if refetch else seen.filter_by(revisit=True)
                connection.execute(due.values(waiting=True))
                self._set_fetched(connection, 0)
            self._enqueue(connection, map(Visit, starts))

    def next(self) -> Visit | None:
        query = select(*visits.c["url", "depth"]).filter_by(**self._waiting).order_by(visits.c.id)
        with self._corpus.writing() as connection:
            row = connection.execute(query.limit(1)).first()
            if row and self.fetched < self._max_pages:
                return Visit(*row)
            self._set_fetched(connection, None)
        return None

    def finish(self, visit: Visit, result: PageResult) -> None:
        prepared = self._ingestor.prepare(result.documents)
        visited = update(visits).filter_by(crawl_id=self._id, url=visit.url)
        with self._corpus.writing() as connection:
            self._ingestor.store(connection, prepared)
            self._enqueue(connection, result.links)
            connection.execute(visited.values(waiting=False, revisit=result.revisit))
            self._set_fetched(connection, self.fetched + 1)
        self.fetched += 1

    def count_waiting(self) -> int:
        with self._corpus.reading() as connection:
            query = select(func.count()).select_from(visits).filter_by(**self._waiting)
            return connection.execute(query).scalar_one()

    def _enqueue(self, connection: Connection, links: Iterable[Visit]) -> None:
        rows = [{**self._waiting, **link._asdict(), "revisit": False} for link in links]
        insert_or_ignore(connection, visits, rows)

    def _set_fetched(self, connection: Connection, fetched: int | None) -> None:
        connection.execute(update(crawls).filter_by(id=self._id).values(fetched=fetched))
