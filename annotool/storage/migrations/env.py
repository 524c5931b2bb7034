"""Alembic runs this, inside the transaction that `run_migrations` hands it."""

from alembic import context

from annotool.storage.tables import format_version

context.configure(
    connection=context.config.attributes["connection"], version_table=format_version.name
)
context.run_migrations()
