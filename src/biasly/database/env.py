"""Alembic runs this file, with the connection that `Database` puts in its config."""

from alembic import context

context.configure(**context.config.attributes, render_as_batch=True, transactional_ddl=True)
context.run_migrations()
