"""A sentence, with enough of what surrounds it to be understood."""

from typing import NamedTuple

from sqlalchemy import Connection, func, select

from biasly.corpus.store.schema import documents, sentences

_AROUND = 300  # code points on each side


class Passage(NamedTuple):
    parent: str  # the start of the article or comment that its document answers
    before: str
    sentence: str
    after: str


def passage_of(connection: Connection, sentence: int) -> Passage:
    found = connection.execute(select(sentences).filter_by(id=sentence)).one()
    first = max(0, found.start - _AROUND)
    size = found.start - first + len(found.text) + _AROUND + 1
    query = select(func.substr(documents.c.text, first + 1, size), documents.c.parent)
    around, address = connection.execute(query.where(documents.c.id == found.document_id)).one()
    before, after = around[: found.start - first], around[found.start - first + len(found.text) :]
    opening = select(func.substr(documents.c.text, 1, _AROUND + 1))
    parent = address and connection.scalar(opening.where(documents.c.address == address).limit(1))
    before = f"…{before.partition(' ')[2]}" if first else before
    return Passage(_cut(parent or ""), before, found.text, _cut(after))


def _cut(text: str) -> str:
    return f"{text.rpartition(' ')[0]}…" if len(text) > _AROUND else text
