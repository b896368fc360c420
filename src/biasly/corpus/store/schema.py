"""The current tables. A change here needs a migration.

Where a table or column has two names, the first is the stored one and code uses the other.
"""

import sqlalchemy as sa
from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, Table, Text

JUDGEMENTS_PER_SENTENCE = 3

metadata = sa.MetaData()


def _foreign_key(table: str, *, index: bool = False) -> Column[int]:
    """A row is deleted with the row that it refers to."""
    parent = sa.ForeignKey(f"{table}s.id", ondelete="CASCADE")
    return Column(f"{table}_id", Integer, parent, nullable=False, index=index)


documents = Table(
    "documents",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", BigInteger, nullable=False, unique=True),  # a hash of the text
    Column("source", Text, nullable=False),
    Column("address", Text, index=True),  # a URL, or a file's name and row
    Column("parent", Text, index=True),  # the address of what it replies to, or its file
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
    Column("key", BigInteger, nullable=False, unique=True),  # a hash of the words
    _foreign_key("document", index=True),
    Column("start", Integer, nullable=False),  # code points into the document
    Column("text", Text, nullable=False),
    Column("sentiment", Double, nullable=False),
    Column("reported_as", Text),  # what feedback claimed about this sentence alone
    Column("places", Integer, key="open_slots", nullable=False),  # neither judged nor held
    # While a slot is open, at most two annotators have judged it, so these name them all.
    Column("first_judge", Integer, key="min_annotator"),
    Column("last_judge", Integer, key="max_annotator"),
    Column("priority", Double, nullable=False),  # the lowest is labelled first
    Column("ranked_by", Text),  # the model that set the priority
    Index(
        "ix_sentences_queue",
        "priority",
        "id",
        "min_annotator",
        "max_annotator",
        sqlite_where=sa.text("places > 0"),
        postgresql_where=sa.text("places > 0"),
    ),
    sqlite_autoincrement=True,
)

# Shingle hashes, each with the first sentence that had it, for finding near duplicates.
shingles = Table(
    "marks",
    metadata,
    Column("mark", BigInteger, key="hash", primary_key=True, autoincrement=False),
    _foreign_key("sentence", index=True),
    sqlite_with_rowid=False,
)

# The keys of deleted documents, so that collecting again does not bring them back.
banned_documents = Table(
    "deleted", metadata, Column("key", BigInteger, primary_key=True, autoincrement=False)
)

# Fingerprints of a deleted document's sentences, which keep their near duplicates out too.
banned_sentences = Table(
    "banned_sentences",
    metadata,
    Column("bucket", Integer, primary_key=True),  # part of a shingle hash, for the look-up
    Column("key", BigInteger, primary_key=True),
    Column("ban", sa.ForeignKey("deleted.key", ondelete="CASCADE"), primary_key=True, index=True),
    Column("sketch", Text, nullable=False),
)

annotators = Table(
    "annotators",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("token_digest", Text, unique=True),  # null for those who cannot sign in
    Column("is_dropped", Boolean, nullable=False, default=False),  # imports ignore their answers
    sqlite_autoincrement=True,
)

judgements = Table(
    "judgements",
    metadata,
    Column("id", Integer, primary_key=True),
    _foreign_key("sentence"),
    _foreign_key("annotator"),
    Column("score", Integer, nullable=False),
    Column("confidence", Integer, nullable=False),
    Column("kinds", Text),  # separated by spaces; null if the annotator was not asked
    Column("made", Double, nullable=False),
    sa.UniqueConstraint("sentence_id", "annotator_id"),
    Index("ix_judgements_latest", "annotator_id", "made"),
)

# Leases on a sentence's slots, for an annotator who has it open or for an external batch.
holds = Table(
    "holds",
    metadata,
    _foreign_key("sentence"),
    _foreign_key("annotator", index=True),
    Column("places", Integer, key="slots", nullable=False),
    Column("until", Double, nullable=False, index=True),
    sa.UniqueConstraint("sentence_id", "annotator_id"),
)

skips = Table(
    "skips",
    metadata,
    _foreign_key("sentence"),
    _foreign_key("annotator"),
    Column("made", Double, nullable=False),
    sa.UniqueConstraint("sentence_id", "annotator_id"),
    Index("ix_skips_latest", "annotator_id", "made"),
)

crawls = Table(
    "crawls",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),  # a hash of its source, starts and rules
    Column("fetched", Integer),  # pages in the current round; null between rounds
)

visits = Table(
    "visits",
    metadata,
    Column("id", Integer, primary_key=True),
    _foreign_key("crawl"),
    Column("url", Text, nullable=False),
    Column("depth", Integer, nullable=False),
    Column("waiting", Boolean, nullable=False),
    Column("again", Boolean, key="revisit", nullable=False),  # in the next round
    sa.UniqueConstraint("crawl_id", "url"),
    Index("ix_visits_next", "crawl_id", "waiting", "id"),
)
