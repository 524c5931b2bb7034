"""Item revisions, former names, and the kind of each ruling."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _add_item_revisions()
    _add_former_names()
    _rename_deliveries()
    _add_ruling_kinds()
    _add_write_log()


def _add_item_revisions() -> None:
    # Format 0001 kept no earlier content, so all that it holds counts as revision 0.
    numbers = {"item": "revision", "revision": "item_revision", "decision": "item_revision"}
    for table, name in numbers.items():
        op.add_column(table, sa.Column(name, sa.Integer(), nullable=False, server_default="0"))
    op.add_column("revision", sa.Column("outdated", sa.SmallInteger()))
    op.create_table(
        "item_revision",
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("text", sa.Text()),
        sa.Column("fields", sa.Text()),
        sa.ForeignKeyConstraint(["item_id"], ["item.id"], name="fk_item_revision_item_id"),
        sa.PrimaryKeyConstraint("item_id", "revision", name="pk_item_revision"),
    )


def _add_former_names() -> None:
    for owner in ("annotator", "task"):
        table, link = f"former_{owner}_name", f"{owner}_id"
        op.create_table(
            table,
            sa.Column("name", sa.Text(), nullable=False),
            sa.Column(link, sa.Integer(), nullable=False),
            sa.ForeignKeyConstraint([link], [f"{owner}.id"], name=f"fk_{table}_{link}"),
            sa.PrimaryKeyConstraint("name", name=f"pk_{table}"),
        )


def _rename_deliveries() -> None:
    op.rename_table("delivery", "import_batch")
    op.alter_column("revision", "delivery_id", new_column_name="import_batch_id")
    op.alter_column("import_batch", "digest", new_column_name="names")
    op.execute("UPDATE import_batch SET names = '{}'")
    if op.get_context().dialect.name == "postgresql":
        for table, old in (
            ("import_batch", "pk_delivery"),
            ("import_batch", "fk_delivery_task_id"),
            ("revision", "fk_revision_delivery_id"),
        ):
            new = old.replace("delivery", "import_batch")
            op.execute(f"ALTER TABLE {table} RENAME CONSTRAINT {old} TO {new}")


def _add_ruling_kinds() -> None:
    op.add_column("ruling", sa.Column("kind", sa.Text(), nullable=False, server_default="by_hand"))
    # Not LIKE, which ignores letter case on SQLite.
    op.execute(
        "UPDATE ruling SET kind = 'in_bulk' WHERE substr(reason, 1, 16) = 'Accepted in bulk'"
    )
    op.execute("UPDATE ruling SET kind = 'imported' WHERE answers_end IS NULL")


def _add_write_log() -> None:
    op.add_column(
        "project", sa.Column("first_format", sa.Text(), nullable=False, server_default="0001")
    )
    op.drop_column("project", "numbering_uid")
    log = op.create_table(
        "write_log",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("uid", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_write_log"),
    )
    op.bulk_insert(log, [{"id": 0, "uid": secrets.randbits(63)}])
