"""Puts documents into the store. What it has already is passed over, so any run can be repeated."""

import time
from collections import Counter
from collections.abc import Container, Iterable, Sequence

from sqlalchemy import Connection, Table, delete, insert, select

from biasly.corpus.answers import Answer
from biasly.corpus.preprocess.documents import Document, Sentence, Tally, sentences_of
from biasly.corpus.preprocess.similarity import is_near_duplicate
from biasly.corpus.store.bans import ban_sentences, find_banned
from biasly.corpus.store.batches import batched, rows_where
from biasly.corpus.store.database import Corpus, insert_new
from biasly.corpus.store.judgements import add_judgements, votes_on
from biasly.corpus.store.priorities import record_feedback, shuffled
from biasly.corpus.store.schema import JUDGES, deleted, documents, marks, sentences
from biasly.measures.votes import Vote

Prepared = list[tuple[Document, list[Sentence]]]

# Each commit rewrites most pages of the hashed indexes, so small ones slow as the corpus grows.
SENTENCES_IN_A_TRANSACTION = 16_000


class Intake:
    def __init__(self, corpus: Corpus, *, keep_all: bool = False, lift_bans: bool = False) -> None:
        self.corpus, self._keep_all, self._lift_bans = corpus, keep_all, lift_bans
        self.tally: Tally = Counter({"documents added": 0, "sentences added": 0})

    def add(self, batch: Sequence[Document]) -> None:
        prepared = self.prepare(batch)
        while prepared:
            size = count = 0
            while count < len(prepared) and size < SENTENCES_IN_A_TRANSACTION:
                size, count = size + len(prepared[count][1]), count + 1
            with self.corpus.writing() as connection:
                self.store(connection, prepared[:count])
            del prepared[:count]

    def prepare(self, batch: Sequence[Document]) -> Prepared:
        """The slow part, done while others may write."""
        with self.corpus.reading() as connection:
            query = select(documents.c.key)
            keys = (document.key for document in batch)
            known = {row.key for row in rows_where(connection, query, documents.c.key, keys)}
        new = [one for one in batch if one.is_vouched_for or one.key not in known]
        self.tally["documents left out as repeats"] += len(batch) - len(new)
        return [(one, sentences_of(one, self._keep_all, self.tally)) for one in new]

    def store(self, connection: Connection, prepared: Prepared) -> None:
        ids = _ids(connection, sentences, (one.key for _, found in prepared for one in found))
        wanted = self._without_banned(connection, prepared, ids)
        given = votes_on(connection, ids.values())
        fresh = self._unseen(connection, wanted, set(ids))
        ids |= self._insert(connection, fresh)

        answers: list[tuple[int, Answer]] = []
        for document, found in wanted:
            for one in found if document.answers else ():
                if _is_a_copy(document.answers, given[ids[one.key]].values()):
                    self.tally["judgements left out as repeats"] += len(document.answers)
                else:
                    answers += [(ids[one.key], answer) for answer in document.answers]
            if document.reported_as is not None:
                record_feedback(connection, document, found)
                self.tally["sentences put first in the queue"] += len(found)
        add_judgements(connection, answers, self.tally)

    def _without_banned(
        self, connection: Connection, prepared: Prepared, stored: Container[int]
    ) -> Prepared:
        keys = (document.key for document, _ in prepared)
        gone = {row.key for row in rows_where(connection, select(deleted), deleted.c.key, keys)}
        if self._lift_bans:
            for batch in batched(gone):
                connection.execute(delete(deleted).where(deleted.c.key.in_(batch)))
            self.tally["bans lifted"] += len(gone)
            return prepared
        new = [(doc.key, one) for doc, found in prepared for one in found if one.key not in stored]
        # A ban from the first format has no sentences, until its document is seen again.
        ban_sentences(connection, [(key, one.text) for key, one in new if key in gone])
        banned = find_banned(connection, [one for key, one in new if key not in gone])
        allowed = [pair for pair in prepared if pair[0].key not in gone]
        self.tally["documents left out as deleted before"] += len(prepared) - len(allowed)
        for document, found in allowed:
            for one in found:
                if one.key in banned:
                    document.redact(one)
                    self.tally["sentences left out as deleted before"] += 1
        return [(doc, [one for one in found if one.key not in banned]) for doc, found in allowed]

    def _unseen(self, connection: Connection, prepared: Prepared, seen: set[int]) -> Prepared:
        query = select(marks.c.mark, sentences.c.text).join_from(marks, sentences)
        wanted = (m for _, found in prepared for s in found if s.key not in seen for m in s.marks)
        holders = dict(rows_where(connection, query, marks.c.mark, wanted))
        fresh: Prepared = []
        for document, found in prepared:
            kept, keep_all = [], self._keep_all or document.is_vouched_for
            for one in found:
                earlier = {holders[mark] for mark in one.marks if mark in holders}
                if one.key in seen:
                    self.tally["sentences that were there already"] += 1
                elif not keep_all and any(is_near_duplicate(one.text, other) for other in earlier):
                    self.tally["sentences left out as near repeats"] += 1
                else:
                    kept.append(one)
                    seen.add(one.key)
                    for mark in one.marks:
                        holders.setdefault(mark, one.text)
            if kept:
                fresh.append((document, kept))
        return fresh

    def _insert(self, connection: Connection, fresh: Prepared) -> dict[int, int]:
        """Gives the sentences' ids, by their keys."""
        if not fresh:
            return {}
        now, fields = time.time(), ("key", "source", "address", "parent", "text", "refreshed")
        rows = [{name: getattr(one, name) for name in fields} | {"added": now} for one, _ in fresh]
        insert_new(connection, documents, rows)
        owners = _ids(connection, documents, (one.key for one, _ in fresh))
        rows = [
            {
                "key": one.key,
                "document_id": owners[document.key],
                "start": one.start,
                "text": one.text,
                "sentiment": one.sentiment,
                "places": JUDGES,
                "priority": shuffled(one.key),
            }
            for document, found in fresh
            for one in found
        ]
        adding = insert(sentences).returning(sentences.c.key, sentences.c.id)
        ids: dict[int, int] = dict(connection.execute(adding, rows).all())
        firsts: dict[int, int] = {}
        for one in (one for _, found in fresh for one in found):
            for mark in one.marks:
                firsts.setdefault(mark, ids[one.key])
        insert_new(connection, marks, [{"mark": m, "sentence_id": n} for m, n in firsts.items()])
        self.tally.update({"documents added": len(fresh), "sentences added": len(ids)})
        return ids


def _is_a_copy(answers: Sequence[Answer], stored: Iterable[Vote]) -> bool:
    """A table names nobody, so its copy is known by its votes. One alone may agree by chance."""
    return len(answers) > 1 and Counter(answer.vote for answer in answers) <= Counter(stored)


def _ids(connection: Connection, table: Table, keys: Iterable[int]) -> dict[int, int]:
    query = select(table.c.key, table.c.id)
    return dict(rows_where(connection, query, table.c.key, keys))
