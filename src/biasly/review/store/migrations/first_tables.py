"""Create the review queue's tables."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "review_items",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("is_current", sa.Boolean(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("platform", sa.Text()),
        sa.Column("groups", sa.Text(), nullable=False),
        sa.Column("is_waiting", sa.Boolean(), nullable=False),
        sa.Column("sort_key", sa.Double(), nullable=False),
        sa.Column("is_appealed", sa.Boolean(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False, index=True),
        sa.Column("decided", sa.Double()),
        sa.Column("moderator", sa.Text()),
        sa.UniqueConstraint("id", "digest"),
        sa.Index("review_queue_order", "is_waiting", "sort_key", "number"),
    )
    op.create_table(
        "review_contents",
        sa.Column("item", sa.Integer(), _item(), primary_key=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("markup", sa.Text(), nullable=False),
        sa.Column("author", sa.Text()),
        sa.Column("url", sa.Text()),
        sa.Column("thread", sa.Text()),
        sa.Column("verdict", sa.JSON(), nullable=False),
        sa.Column("expires", sa.Double(), nullable=False, index=True),
    )
    op.create_table(
        "review_events",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("item", sa.Integer(), _item(), nullable=False, index=True),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("moderator", sa.Text()),
        sa.Column("reporter", sa.Text()),
        sa.Column("note", sa.Text()),
        sa.Column("previous", sa.JSON()),
    )
    where = sa.text("moderator IS NOT NULL")
    op.create_index(
        "review_history", "review_events", ["number"], sqlite_where=where, postgresql_where=where
    )
    op.create_table(
        "review_moderators",
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("token_digest", sa.Text(), nullable=False, unique=True),
    )
    op.create_table(
        "review_claims",
        sa.Column("moderator", sa.Text(), primary_key=True),
        sa.Column("item", sa.Integer(), _item(), nullable=False, unique=True),
        sa.Column("until", sa.Double(), nullable=False),
    )
    op.create_table(
        "review_skips",
        sa.Column("item", sa.Integer(), _item(), primary_key=True),
        sa.Column("moderator", sa.Text(), primary_key=True),
    )
    op.create_table(
        "review_outbox",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("destination", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("due", sa.Double(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Index("review_outbox_by_due", "destination", "due"),
        sa.Index("review_outbox_by_subject", "subject", "number"),
    )
    op.create_table(
        "review_score_counts",
        sa.Column("scorer", sa.Text(), primary_key=True),
        sa.Column("hour", sa.Integer(), primary_key=True),
        sa.Column("thousandths", sa.Integer(), primary_key=True),
        sa.Column("comments", sa.BigInteger(), nullable=False),
    )
    if op.get_bind().dialect.name == "postgresql":
        # The planner's statistics quote sample values, which would outlive their expiry.
        for table, columns in {
            "review_contents": ("text", "author", "url", "thread"),
            "review_events": ("reporter", "note"),
        }.items():
            for column in columns:
                op.execute(f"ALTER TABLE {table} ALTER {column} SET STATISTICS 0")


def _item() -> sa.ForeignKey:
    return sa.ForeignKey("review_items.number")
