"""The tables as they are today. A change here needs a migration."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)

JUDGES = 3  # for each sentence

metadata = MetaData()


def _owner(table: str, *, index: bool = False) -> Column[int]:
    """A row goes when its owner does."""
    owner = ForeignKey(f"{table}s.id", ondelete="CASCADE")
    return Column(f"{table}_id", Integer, owner, nullable=False, index=index)


documents = Table(
    "documents",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", BigInteger, nullable=False, unique=True),  # a digest of the text
    Column("source", Text, nullable=False),
    Column("address", Text, index=True),  # a URL, or a file's name and row
    Column("parent", Text, index=True),  # the address of what it answers, or came in
    Column("text", Text, nullable=False),
    Column("added", Double, nullable=False),  # Unix time, as are all times here
    Column("refreshed", Double, index=True),  # when YouTube last gave it; null for other sources
    Column("reported_as", Text),  # what feedback claimed about the document as a whole
    sqlite_autoincrement=True,  # so that a deleted row's id is never another's
)

sentences = Table(
    "sentences",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", BigInteger, nullable=False, unique=True),  # a digest of the words
    _owner("document", index=True),
    Column("start", Integer, nullable=False),  # code points into the document
    Column("text", Text, nullable=False),
    Column("sentiment", Double, nullable=False),
    Column("reported_as", Text),  # by whoever sent it as feedback
    Column("places", Integer, nullable=False),  # for judges, neither filled nor held
    # The lowest and highest id among its judges, who are all of them while it has a place.
    Column("first_judge", Integer),
    Column("last_judge", Integer),
    Column("priority", Double, nullable=False),  # the lowest is labelled first
    Column("ranked_by", Text),  # the model that set the priority
    Index(
        "ix_sentences_queue",
        "priority",
        "id",
        "first_judge",
        "last_judge",
        sqlite_where=text("places > 0"),
        postgresql_where=text("places > 0"),
    ),
    sqlite_autoincrement=True,
)

# Hashes of a few runs of words, each with the first sentence that had it.
marks = Table(
    "marks",
    metadata,
    Column("mark", BigInteger, primary_key=True, autoincrement=False),
    _owner("sentence", index=True),
    sqlite_with_rowid=False,
)

# The keys of deleted documents, so that collecting again does not bring them back.
deleted = Table(
    "deleted", metadata, Column("key", BigInteger, primary_key=True, autoincrement=False)
)

# Fingerprints of a deleted document's sentences, which keep their near duplicates out too.
banned_sentences = Table(
    "banned_sentences",
    metadata,
    Column("bucket", Integer, primary_key=True),  # part of a shingle hash, for the look-up
    Column("key", BigInteger, primary_key=True),
    Column("ban", ForeignKey("deleted.key", ondelete="CASCADE"), primary_key=True, index=True),
    Column("sketch", Text, nullable=False),
)

annotators = Table(
    "annotators",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("token_digest", Text, unique=True),  # null for one who cannot sign in
    Column("is_dropped", Boolean, nullable=False, default=False),  # so no import brings them back
    sqlite_autoincrement=True,
)

judgements = Table(
    "judgements",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("sentence"),
    _owner("annotator"),
    Column("score", Integer, nullable=False),
    Column("confidence", Integer, nullable=False),
    Column("kinds", Text),  # parted by spaces; null where none was asked for
    Column("made", Double, nullable=False),
    UniqueConstraint("sentence_id", "annotator_id"),
    Index("ix_judgements_latest", "annotator_id", "made"),
)

holds = Table(
    "holds",
    metadata,
    _owner("sentence"),
    _owner("annotator", index=True),
    Column("places", Integer, nullable=False),
    Column("until", Double, nullable=False, index=True),
    UniqueConstraint("sentence_id", "annotator_id"),
)

skips = Table(
    "skips",
    metadata,
    _owner("sentence"),
    _owner("annotator"),
    Column("made", Double, nullable=False),
    UniqueConstraint("sentence_id", "annotator_id"),
    Index("ix_skips_latest", "annotator_id", "made"),
)

crawls = Table(
    "crawls",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),  # a digest of its source, starts and rules
    Column("fetched", Integer),  # in the round under way; null between rounds
)

visits = Table(
    "visits",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("crawl"),
    Column("url", Text, nullable=False),
    Column("depth", Integer, nullable=False),
    Column("waiting", Boolean, nullable=False),
    Column("again", Boolean, nullable=False),  # in the next round
    UniqueConstraint("crawl_id", "url"),
    Index("ix_visits_next", "crawl_id", "waiting", "id"),
)
