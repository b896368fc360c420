"""A sentence with enough of the text around it to be understood."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from biasly.corpus.store.schema import documents, sentences

_CONTEXT_LENGTH = 300  # code points on each side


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
    before = f"…{text[:offset].partition(' ')[2]}" if sentence.start > offset else text[:offset]
    return SentenceContext(_truncate(parent or ""), before, sentence.text, _truncate(text[end:]))


def _truncate(text: str) -> str:
    return f"{text.rpartition(' ')[0]}…" if len(text) > _CONTEXT_LENGTH else text
