"""Keeps deleted text from being collected again. A ban holds hashes, and never the text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, select

from biasly.corpus.preprocess.documents import Sentence
from biasly.corpus.preprocess.similarity import (
    is_near_duplicate,
    sentence_key,
    shingle_hashes,
    split_words,
    token_sketch,
)
from biasly.corpus.store.batches import rows_where
from biasly.corpus.store.database import insert_new
from biasly.corpus.store.schema import banned_sentences

_BUCKETS = 2**24  # a whole hash of five words could be reversed by guessing


def ban_sentences(connection: Connection, texts: Iterable[tuple[int, str]]) -> None:
    """Each sentence comes after the key of its document, which must be banned already."""
    rows = [
        {"bucket": mark % _BUCKETS, "key": key, "ban": ban, "sketch": sketch}
        for ban, text in texts
        for key, sketch in [(sentence_key(text), token_sketch(text))]
        for mark in shingle_hashes(split_words(text))
    ]
    insert_new(connection, banned_sentences, rows)


def find_banned(connection: Connection, candidates: Sequence[Sentence]) -> set[int]:
    """The keys of the candidates that repeat a deleted sentence, exactly or nearly."""
    if not connection.scalar(select(select(banned_sentences).exists())):
        return set()
    buckets = (mark % _BUCKETS for sentence in candidates for mark in sentence.marks)
    bans = defaultdict(list)
    for ban in rows_where(connection, select(banned_sentences), banned_sentences.c.bucket, buckets):
        bans[ban.bucket].append(ban)
    return {
        sentence.key
        for sentence in candidates
        for mark in sentence.marks
        for ban in bans.get(mark % _BUCKETS, ())
        if ban.key == sentence.key or is_near_duplicate(token_sketch(sentence.text), ban.sketch)
    }
