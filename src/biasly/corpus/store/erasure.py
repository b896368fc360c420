"""Finds documents, and deletes them with everything that came from them."""

from collections.abc import Iterable, Sequence
from itertools import islice

from sqlalchemy import Connection, delete, func, select

from biasly.corpus.preprocess.cleaning import clean
from biasly.corpus.preprocess.documents import sentence_offsets, spaced
from biasly.corpus.preprocess.similarity import sentence_key
from biasly.corpus.store.bans import ban
from biasly.corpus.store.database import Corpus
from biasly.corpus.store.schema import documents, judgements, sentences
from biasly.database.sql import AnyRow, batched, select_in
from biasly.errors import BiaslyError

_MAX_ID = 2**31 - 1
_ADDRESSES = select(documents.c.id, documents.c.address)


def search(corpus: Corpus, words: str, limit: int) -> Sequence[AnyRow]:
    """Matching is done in Python, since neither database reliably folds accented letters' case."""
    wanted = clean(words).casefold()
    query = select(documents).order_by(documents.c.id).execution_options(yield_per=100)
    with corpus.reading() as connection, connection.execute(query) as rows:
        return list(islice((row for row in rows if wanted in row.text.casefold()), limit))


def resolve_ids(corpus: Corpus, names: Iterable[str], source: str | None) -> set[int]:
    """The documents that have those ids, addresses or source, and all the replies under them."""
    with corpus.reading() as connection:
        rows = [row for name in names for row in _look_up(connection, name)]
        if source is not None:
            if not (of_source := connection.execute(_ADDRESSES.filter_by(source=source)).all()):
                raise BiaslyError(f'There is no source "{source}". See: biasly corpus stats')
            rows += of_source
        ids: set[int] = set()
        while rows := [row for row in rows if row.id not in ids]:
            ids.update(row.id for row in rows)
            addresses = [row.address for row in rows if row.address]
            rows = list(select_in(connection, _ADDRESSES, documents.c.parent, addresses))
        return ids


def count_judgements(corpus: Corpus, ids: Iterable[int]) -> int:
    query = select(func.count()).select_from(judgements.join(sentences))
    with corpus.reading() as connection:
        return sum(count for (count,) in select_in(connection, query, sentences.c.document_id, ids))


def delete_documents(corpus: Corpus, ids: Iterable[int], *, with_ban: bool) -> set[int]:
    """Return the keys of their sentences. The text stays on disk until `vacuum` is called."""
    keys: set[int] = set()
    with corpus.writing() as connection:
        for batch in batched(ids):
            chosen = documents.c.id.in_(batch)
            if with_ban:
                query = select(documents.c.key, sentences.c.text).join(sentences).where(chosen)
                ban(connection, connection.execute(query).all())
            texts = connection.scalars(delete(documents).where(chosen).returning(documents.c.text))
            keys.update(*map(_sentence_keys, texts))
    return keys


def documents_repeating(corpus: Corpus, keys: set[int]) -> list[int]:
    """The ids of the documents whose text has one of these sentences."""
    # Most documents are covered by their own sentences, and need not be split again.
    covered = select(func.sum(func.length(sentences.c.text) + 1))
    covered = covered.where(sentences.c.document_id == documents.c.id)
    others = select(documents).where(func.length(documents.c.text) > covered.scalar_subquery())
    with corpus.reading() as connection:
        owners = select_in(connection, select(sentences.c.document_id), sentences.c.key, keys)
        ids = {row.document_id for row in owners}
        rows = connection.execute(others.execution_options(yield_per=100))
        return sorted(ids | {row.id for row in rows if keys & _sentence_keys(row.text)})


def _sentence_keys(text: str) -> set[int]:
    """Sentences of a word or two are left out, since many people write the same ones."""
    texts = (text[start:end] for start, end in sentence_offsets(text))
    return {sentence_key(sentence) for sentence in texts if len(spaced(sentence).split()) > 2}


def _look_up(connection: Connection, name: str) -> Sequence[AnyRow]:
    if name.isdecimal() and len(name) <= 10 and int(name) <= _MAX_ID:
        query = _ADDRESSES.filter_by(id=int(name))
    else:
        query = _ADDRESSES.where((documents.c.address == name) | (documents.c.parent == name))
    if not (rows := connection.execute(query).all()):
        raise BiaslyError(
            f'No document has the id or address "{name}". Nothing was deleted.\n'
            "Look for it with: biasly corpus find WORDS"
        )
    if "://" not in name and len(ids := [str(row.id) for row in rows if row.address == name]) > 1:
        raise BiaslyError(
            f'Files with the same name gave several documents the address "{name}". '
            f"Nothing was deleted.\nName the one that you mean by its id: {' or '.join(ids)}."
        )
    return rows
