"""Finding documents, and deleting them with all that came from them."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Row, delete, func, select

from biasly.corpus.preprocess.cleaning import clean
from biasly.corpus.preprocess.similarity import sentence_key
from biasly.corpus.store.bans import ban_sentences
from biasly.corpus.store.batches import batched, rows_where
from biasly.corpus.store.database import Corpus, insert_new
from biasly.corpus.store.schema import deleted, documents, judgements, sentences
from biasly.detect.sentences import split_sentences
from biasly.errors import BiaslyError

_LARGEST_ID = 2**31 - 1
_NAMING = select(documents.c.id, documents.c.address)


def find(corpus: Corpus, words: str, most: int) -> Sequence[Row[*tuple[Any, ...]]]:
    """Matched here, since neither database is sure to ignore the case of an accented letter."""
    wanted = clean(words).casefold()
    query = select(documents).order_by(documents.c.id).execution_options(yield_per=100)
    with corpus.reading() as connection, connection.execute(query) as rows:
        return list(islice((row for row in rows if wanted in row.text.casefold()), most))


def reach(corpus: Corpus, names: Iterable[str], source: str | None) -> set[int]:
    """The documents with those ids or addresses, and their replies."""
    with corpus.reading() as connection:
        found = [row for name in names for row in _named(connection, name)]
        if source is not None:
            if not (rows := connection.execute(_NAMING.filter_by(source=source)).all()):
                raise BiaslyError(f'There is no source "{source}". See: biasly corpus stats')
            found += rows
        ids: set[int] = set()
        while found := [row for row in found if row.id not in ids]:
            ids.update(row.id for row in found)
            addresses = [row.address for row in found if row.address]
            found = list(rows_where(connection, _NAMING, documents.c.parent, addresses))
        return ids


def count_judgements(corpus: Corpus, ids: Iterable[int]) -> int:
    query = select(func.count()).select_from(judgements.join(sentences))
    with corpus.reading() as connection:
        return sum(
            count for (count,) in rows_where(connection, query, sentences.c.document_id, ids)
        )


def erase(corpus: Corpus, ids: Iterable[int], *, for_good: bool) -> set[int]:
    """Delete the documents, and return the keys of their sentences. Call `vacuum` afterwards."""
    keys: set[int] = set()
    with corpus.writing() as connection:
        for batch in batched(ids):
            chosen = documents.c.id.in_(batch)
            query = select(documents.c.key, sentences.c.text).join(sentences).where(chosen)
            owned = [(key, text) for key, text in connection.execute(query)]
            rows = connection.execute(delete(documents).where(chosen).returning(documents)).all()
            keys.update(key for row in rows for key in _sentence_keys(row.text))
            if for_good:
                insert_new(connection, deleted, [{"key": row.key} for row in rows])
                ban_sentences(connection, owned)
    return keys


def documents_repeating(corpus: Corpus, keys: set[int]) -> list[int]:
    """The ids of the documents whose text has one of these sentences."""
    # Most documents are covered by their own sentences, and need not be split again.
    covered = select(func.sum(func.length(sentences.c.text) + 1))
    covered = covered.where(sentences.c.document_id == documents.c.id)
    others = select(documents).where(func.length(documents.c.text) > covered.scalar_subquery())
    with corpus.reading() as connection:
        owners = rows_where(connection, select(sentences.c.document_id), sentences.c.key, keys)
        ids = {row.document_id for row in owners}
        rows = connection.execute(others.execution_options(yield_per=100))
        return sorted(ids | {row.id for row in rows if keys & _sentence_keys(row.text)})


def _sentence_keys(text: str) -> set[int]:
    """Sentences of a word or two are left out, since many people write the same ones."""
    texts = (text[start:end] for start, end in split_sentences(text))
    return {sentence_key(sentence) for sentence in texts if len(sentence.split()) > 2}


def _named(connection: Connection, name: str) -> Sequence[Row[*tuple[Any, ...]]]:
    if name.isdecimal() and len(name) <= 10 and int(name) <= _LARGEST_ID:
        query = _NAMING.filter_by(id=int(name))
    else:
        query = _NAMING.where((documents.c.address == name) | (documents.c.parent == name))
    rows = connection.execute(query).all()
    if "://" not in name and len(alike := [str(row.id) for row in rows if row.address == name]) > 1:
        raise BiaslyError(
            f'Files of one name gave several documents the address "{name}". Nothing was deleted.\n'
            f"Name the one that you mean by its id: {' or '.join(alike)}."
        )
    if rows:
        return rows
    raise BiaslyError(
        f'No document has the id or address "{name}". Nothing was deleted.\n'
        "Look for it with: biasly corpus find WORDS"
    )
