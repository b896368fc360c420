"""A sentence with enough of the text around it to be understood."""

import re
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from biasly.corpus.store.schema import documents, sentences

_CONTEXT_LENGTH = 300  # code points on each side
# The part of a word at a cut. A longer run is kept, since some scripts have no spaces.
_FIRST_WORD, _LAST_WORD = re.compile(r"\A\S{0,30}\s"), re.compile(r"\s\S{0,30}\Z")


@dataclass(frozen=True)
class SentenceContext:
    parent: str  # the start of the article or comment that its document replies to
    before: str
    sentence: str
    after: str


def load_context(connection: Connection, sentence_id: int) -> SentenceContext:
    sentence = connection.execute(select(sentences).filter_by(id=sentence_id)).one()
    offset = min(sentence.start, _CONTEXT_LENGTH)
    end = offset + len(sentence.text)
    window = func.substr(documents.c.text, sentence.start - offset + 1, end + _CONTEXT_LENGTH + 1)
    query = select(window, documents.c.parent).where(documents.c.id == sentence.document_id)
    text, address = connection.execute(query).one()
    opening = select(func.substr(documents.c.text, 1, _CONTEXT_LENGTH + 1))
    parent = address and connection.scalar(opening.where(documents.c.address == address).limit(1))
    before = "…" + _FIRST_WORD.sub("", text[:offset]) if sentence.start > offset else text[:offset]
    return SentenceContext(_truncate(parent or ""), before, sentence.text, _truncate(text[end:]))


def _truncate(text: str) -> str:
    return _LAST_WORD.sub("", text) + "…" if len(text) > _CONTEXT_LENGTH else text
