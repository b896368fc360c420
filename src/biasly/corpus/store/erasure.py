"""Finding documents, and deleting them with all that came from them."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from sqlalchemy import Connection, Row, delete, func, select

from biasly.corpus.prepare.cleaning import clean
from biasly.corpus.store.batches import batched, rows_where
from biasly.corpus.store.database import Corpus, insert_new
from biasly.corpus.store.schema import deleted, documents, judgements, sentences
from biasly.errors import BiaslyError

_LARGEST_ID = 2**31 - 1
_NAMING = select(documents.c.id, documents.c.address)


def find(corpus: Corpus, words: str, most: int) -> Sequence[Row[*tuple[Any, ...]]]:
    """Matched here, since neither database is sure to ignore the case of an accented letter."""
    wanted = clean(words).casefold()
    query = select(documents).order_by(documents.c.id).execution_options(yield_per=100)
    with corpus.reading() as connection, connection.execute(query) as rows:
        return list(islice((row for row in rows if wanted in row.text.casefold()), most))


def reach(corpus: Corpus, names: Iterable[str], source: str | None) -> tuple[set[int], int]:
    """The documents with those ids or addresses, and their replies; and how many judgements."""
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
        judged = select(func.count()).select_from(judgements.join(sentences))
        counts = rows_where(connection, judged, sentences.c.document_id, ids)
        return ids, sum(count for (count,) in counts)


def erase(corpus: Corpus, ids: Iterable[int], *, for_good: bool) -> None:
    with corpus.writing() as connection:
        for batch in batched(ids):
            going = delete(documents).where(documents.c.id.in_(batch)).returning(documents.c.key)
            keys = connection.scalars(going).all()
            insert_new(connection, deleted, [{"key": key} for key in keys if for_good])
    corpus.settle()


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
