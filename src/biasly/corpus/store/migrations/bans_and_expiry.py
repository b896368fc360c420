"""Add bans on sentences, the expiry of YouTube comments, and feedback on whole documents."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    ban = sa.ForeignKey("deleted.key", ondelete="CASCADE")
    op.create_table(
        "banned_sentences",
        sa.Column("bucket", sa.Integer(), primary_key=True),
        sa.Column("key", sa.BigInteger(), primary_key=True),
        sa.Column("ban", sa.BigInteger(), ban, primary_key=True, index=True),
        sa.Column("sketch", sa.Text(), nullable=False),
    )
    op.add_column("documents", sa.Column("refreshed", sa.Double(), index=True))
    op.add_column("documents", sa.Column("reported_as", sa.Text()))
    op.execute(
        "UPDATE documents SET refreshed = added "
        "WHERE address LIKE 'https://www.youtube.com/watch?v=%&lc=%'"
    )
    op.execute("UPDATE annotators SET name = '(external batch)' WHERE name = 'Mechanical Turk'")
    if op.get_bind().dialect.name == "postgresql":
        # The planner's statistics quote sample texts, which would outlive their deletion.
        # Restating the type drops those that exist.
        for table in ("documents", "sentences"):
            op.execute(f"ALTER TABLE {table} ALTER text TYPE text, ALTER text SET STATISTICS 0")
