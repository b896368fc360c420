"""The tables. Times are in seconds since 1970. A change here needs a migration."""

from sqlalchemy import (
    JSON,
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
)

metadata = MetaData()

# One row for each text that a comment's id has had. It outlives the text, so decisions stand.
items = Table(
    "review_items",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("is_current", Boolean, nullable=False),  # it is the latest text under its id
    Column("status", Text, nullable=False),  # what the site should do with it
    Column("source", Text, nullable=False),  # why it is stored: "model", "report" or "edit"
    Column("platform", Text),
    Column("groups", Text, nullable=False),  # those that its spans name, separated by commas
    Column("is_waiting", Boolean, nullable=False),  # for a moderator, on the review page
    Column("sort_key", Double, nullable=False),  # the lowest is shown first
    Column("is_appealed", Boolean, nullable=False),
    Column("created", Double, nullable=False, index=True),
    Column("decided", Double),  # the first decision's time
    Column("moderator", Text),  # who made the decision that stands
    UniqueConstraint("id", "digest"),
    Index("review_queue_order", "is_waiting", "sort_key", "number"),
)

# All that expires, but for the events' notes.
contents = Table(
    "review_contents",
    metadata,
    Column("item", Integer, ForeignKey(items.c.number), primary_key=True),
    Column("text", Text, nullable=False),
    Column("markup", Text, nullable=False),
    Column("author", Text),
    Column("url", Text),
    Column("thread", Text),
    Column("verdict", JSON, nullable=False),
    Column("expires", Double, nullable=False, index=True),
)

events = Table(
    "review_events",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("item", Integer, ForeignKey(items.c.number), nullable=False, index=True),
    Column("action", Text, nullable=False),
    Column("time", Double, nullable=False),
    Column("moderator", Text),
    Column("reporter", Text),
    Column("note", Text),  # a reader's or an author's reason
    Column("previous", JSON(none_as_null=True)),  # the columns of the item that an undo restores
)
_BY_A_MODERATOR = events.c.moderator.is_not(None)
Index(
    "review_history",
    events.c.number,
    sqlite_where=_BY_A_MODERATOR,
    postgresql_where=_BY_A_MODERATOR,
)

moderators = Table(
    "review_moderators",
    metadata,
    Column("name", Text, primary_key=True),
    Column("token_digest", Text, nullable=False, unique=True),
)

claims = Table(
    "review_claims",
    metadata,
    Column("moderator", Text, primary_key=True),
    Column("item", Integer, ForeignKey(items.c.number), nullable=False, unique=True),
    Column("until", Double, nullable=False),
)

skips = Table(
    "review_skips",
    metadata,
    Column("item", Integer, ForeignKey(items.c.number), primary_key=True),
    Column("moderator", Text, primary_key=True),
)

outbox = Table(
    "review_outbox",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("key", Text, nullable=False),  # the same in every attempt
    Column("destination", Text, nullable=False),  # "webhook", or a platform
    Column("subject", Text, nullable=False),  # an item's id, whose messages go out in order
    Column("payload", JSON, nullable=False),
    Column("due", Double, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("error", Text),
    Index("review_outbox_by_due", "destination", "due"),
    Index("review_outbox_by_subject", "subject", "number"),
)

# How many comments had each score, held or not.
score_counts = Table(
    "review_score_counts",
    metadata,
    Column("scorer", Text, primary_key=True),  # the model and the labels that flag
    Column("hour", Integer, primary_key=True),
    Column("thousandths", Integer, primary_key=True),
    Column("comments", BigInteger, nullable=False),
)
