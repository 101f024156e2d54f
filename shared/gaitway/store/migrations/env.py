"""Alembic runs this file; `migrate` has opened the transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
