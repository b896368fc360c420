"""Adds documents to the corpus. What is there already is skipped, so any run can be repeated."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, insert, select

from biasly.corpus.judgement import Judgement
from biasly.corpus.preprocess.documents import Document, Sentence
from biasly.corpus.preprocess.similarity import is_near_duplicate
from biasly.corpus.store.bans import apply_bans, lift_bans
from biasly.corpus.store.database import Corpus
from biasly.corpus.store.judgements import add_judgements, stored_votes
from biasly.corpus.store.priorities import random_priority, record_feedback
from biasly.corpus.store.schema import JUDGEMENTS_PER_SENTENCE, documents, sentences, shingles
from biasly.database.sql import ids_by_key, insert_or_ignore, select_in
from biasly.detect.language import UNDETERMINED, detect_language
from biasly.measures.votes import Vote

# Each commit rewrites most pages of the hashed indexes, so small ones slow as the corpus grows.
SENTENCES_PER_TRANSACTION = 16_000
ENGLISH = ("en",)
_DOCUMENT_FIELDS = ("key", "source", "address", "parent", "text", "refreshed")


class Ingestor:
    """`counts` records what became of the documents, in the words that the user is shown."""

    def __init__(
        self,
        corpus: Corpus,
        keep_all: bool = False,
        allow_again: bool = False,
        languages: Sequence[str] = (),
    ) -> None:
        self.languages = tuple(sorted(set(languages))) or ENGLISH
        self.other_languages: Counter[str] = Counter()  # of the documents that were left out
        self.corpus, self.keep_all, self._allow_again = corpus, keep_all, allow_again
        self.counts = Counter({"documents added": 0, "sentences added": 0})

    def add(self, batch: Sequence[Document]) -> None:
        pending = self.prepare(batch)
        while pending:
            size = count = 0
            while count < len(pending) and size < SENTENCES_PER_TRANSACTION:
                size, count = size + len(pending[count].sentences), count + 1
            with self.corpus.writing() as connection:
                self.store(connection, pending[:count])
            del pending[:count]

    def prepare(self, batch: Sequence[Document]) -> list[Document]:
        """Split the new documents. This is the slow part, so it runs outside the write lock."""
        with self.corpus.reading() as connection:
            known = ids_by_key(connection, documents, (document.key for document in batch))
        new = [document for document in batch if document.is_annotated or document.key not in known]
        self.counts["documents left out as repeats"] += len(batch) - len(new)
        for document in new:
            if language := self._unwanted_language(document):
                wanted = "English" if self.languages == ENGLISH else " or ".join(self.languages)
                self.counts[f"documents left out as not {wanted}"] += 1
                self.other_languages[language] += 1
            else:
                document.split(self.keep_all, self.counts)
        return new

    def _unwanted_language(self, document: Document) -> str | None:
        if self.keep_all or document.is_annotated:
            return None
        language = detect_language(document.text)
        # UNDETERMINED is a script other than Latin, which could be any language but English.
        could_be_wanted = language == UNDETERMINED and self.languages != ENGLISH
        return None if language in self.languages or could_be_wanted else language

    def store(self, connection: Connection, batch: Sequence[Document]) -> None:
        """Write documents that came from `prepare`, within the caller's transaction."""
        ids = ids_by_key(connection, sentences, (s.key for doc in batch for s in doc.sentences))
        if self._allow_again:
            lift_bans(connection, batch, self.counts)
        else:
            batch = apply_bans(connection, batch, ids, self.counts)
        votes = stored_votes(connection, ids.values())
        if new := self._deduplicate(connection, batch, set(ids)):
            ids |= self._insert(connection, new)

        judgements: list[tuple[int, Judgement]] = []
        for document in batch:
            for sentence in document.sentences if document.judgements else ():
                if _is_a_copy(document.judgements, votes[ids[sentence.key]].values()):
                    self.counts["judgements left out as repeats"] += len(document.judgements)
                else:
                    judgements += [(ids[sentence.key], answer) for answer in document.judgements]
            if document.reported_as is not None:
                record_feedback(connection, document)
                self.counts["sentences put first in the queue"] += len(document.sentences)
        add_judgements(connection, judgements, self.counts)

    def _deduplicate(
        self, connection: Connection, batch: Sequence[Document], seen: set[int]
    ) -> list[tuple[Document, Sentence]]:
        query = select(shingles.c.hash, sentences.c.text).join_from(shingles, sentences)
        hashes = (
            h for doc in batch for s in doc.sentences if s.key not in seen for h in s.shingles
        )
        first_text: dict[int, str] = dict(select_in(connection, query, shingles.c.hash, hashes))
        new = []
        for document in batch:
            keep_all = self.keep_all or document.is_annotated
            for sentence in document.sentences:
                similar = {first_text[h] for h in sentence.shingles if h in first_text}
                if sentence.key in seen:
                    self.counts["sentences that were there already"] += 1
                elif not keep_all and any(is_near_duplicate(sentence.text, t) for t in similar):
                    self.counts["sentences left out as near duplicates"] += 1
                else:
                    new.append((document, sentence))
                    seen.add(sentence.key)
                    for shingle in sentence.shingles:
                        first_text.setdefault(shingle, sentence.text)
        return new

    def _insert(
        self, connection: Connection, new: list[tuple[Document, Sentence]]
    ) -> dict[int, int]:
        """Return the new sentences' ids, by key."""
        owners, added = {document.key: document for document, _ in new}, {"added": time.time()}
        rows = [{f: getattr(doc, f) for f in _DOCUMENT_FIELDS} | added for doc in owners.values()]
        insert_or_ignore(connection, documents, rows)
        document_ids = ids_by_key(connection, documents, owners)
        rows = [
            {"document_id": document_ids[document.key], "priority": random_priority(key)}
            | {"key": key, "start": start, "text": text, "sentiment": sentiment}
            for document, (key, start, text, _, sentiment) in new
        ]
        statement = insert(sentences).values(open_slots=JUDGEMENTS_PER_SENTENCE)
        inserted = connection.execute(statement.returning(*sentences.c["key", "id"]), rows)
        ids = {row.key: row.id for row in inserted}
        rows = [{"hash": h, "sentence_id": ids[s.key]} for _, s in new for h in s.shingles]
        insert_or_ignore(connection, shingles, rows)  # the first sentence with a hash keeps it
        self.counts.update({"documents added": len(owners), "sentences added": len(ids)})
        return ids


def _is_a_copy(judgements: Sequence[Judgement], stored: Iterable[Vote]) -> bool:
    """BiasCorp names no annotators, so a copy is known by its votes. One could match by chance."""
    return len(judgements) > 1 and Counter(j.vote for j in judgements) <= Counter(stored)
