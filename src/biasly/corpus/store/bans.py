"""Keeps deleted text from being collected again. A ban holds hashes, and never the text."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence

from sqlalchemy import Connection, delete, select

from biasly.corpus.preprocess import similarity
from biasly.corpus.preprocess.documents import Document, Sentence
from biasly.corpus.store.schema import banned_documents, banned_sentences
from biasly.database.sql import batched, insert_or_ignore, select_in

_BUCKETS = 2**24  # a whole hash of five words could be reversed by guessing


def ban(connection: Connection, texts: Iterable[tuple[int, str]]) -> None:
    """Ban documents and their sentences, given pairs of a document's key and a sentence's text."""
    rows = [
        {"bucket": shingle % _BUCKETS, "key": key, "ban": document_key, "sketch": sketch}
        for document_key, text in texts
        for key, sketch in [(similarity.sentence_key(text), similarity.token_sketch(text))]
        for shingle in similarity.shingle_hashes(similarity.split_words(text))
    ]
    insert_or_ignore(connection, banned_documents, [{"key": row["ban"]} for row in rows])
    insert_or_ignore(connection, banned_sentences, rows)


def lift_bans(connection: Connection, batch: Sequence[Document], counts: Counter[str]) -> None:
    for keys in batched(document.key for document in batch):
        statement = delete(banned_documents).where(banned_documents.c.key.in_(keys))
        counts["bans lifted"] += connection.execute(statement).rowcount


def apply_bans(
    connection: Connection, batch: Sequence[Document], stored: Container[int], counts: Counter[str]
) -> Sequence[Document]:
    """Drop banned documents, and redact banned sentences unless their key is in `stored`."""
    if not connection.scalar(select(select(banned_documents).exists())):
        return batch
    query, keys = select(banned_documents), (document.key for document in batch)
    banned = {row.key for row in select_in(connection, query, banned_documents.c.key, keys)}
    new = [(doc.key, s) for doc in batch for s in doc.sentences if s.key not in stored]
    # A ban from the first format lists no sentences until its document is seen again.
    ban(connection, [(key, sentence.text) for key, sentence in new if key in banned])
    matches = _match_bans(connection, [sentence for key, sentence in new if key not in banned])
    allowed = [document for document in batch if document.key not in banned]
    counts["documents left out as deleted before"] += len(batch) - len(allowed)
    for document in allowed:
        if count := sum(sentence.key in matches for sentence in document.sentences):
            document.redact(matches)
            counts["sentences left out as deleted before"] += count
    return allowed


def _match_bans(connection: Connection, candidates: Sequence[Sentence]) -> set[int]:
    """The keys of the candidates that repeat a deleted sentence, exactly or nearly."""
    buckets = (shingle % _BUCKETS for sentence in candidates for shingle in sentence.shingles)
    by_bucket = defaultdict(list)
    for row in select_in(connection, select(banned_sentences), banned_sentences.c.bucket, buckets):
        by_bucket[row.bucket].append(row)
    return {
        sentence.key
        for sentence in candidates
        for shingle in sentence.shingles
        for row in by_bucket.get(shingle % _BUCKETS, ())
        if row.key == sentence.key
        or similarity.is_near_duplicate(similarity.token_sketch(sentence.text), row.sketch)
    }
