"""Alembic runs this, on the connection that `Corpus` hands it."""

from alembic import context

context.configure(**context.config.attributes, render_as_batch=True, transactional_ddl=True)
context.run_migrations()
