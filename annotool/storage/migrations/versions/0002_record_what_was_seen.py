"""Item revisions, former names, the kind of each ruling, batches and purposes."""

import json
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
    _add_flags()
    _add_batches()
    _add_purposes()
    _add_operations()
    _add_parts()
    _add_feedback()
    _add_audits()
    _add_models()
    _add_media()
    _add_partial_indexes()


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
        sa.Column("corrects", sa.Integer()),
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


def _add_parts() -> None:
    op.add_column("decision", sa.Column("verdict", sa.SmallInteger()))
    for name in ("part_columns", "part_payloads"):
        op.add_column("gold_build", sa.Column(name, sa.LargeBinary()))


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


def _add_flags() -> None:
    op.alter_column("label", "retired", new_column_name="removed")
    flags = [("item", "retired"), ("annotator", "excluded"), ("task", "archived")]
    flags += [("label", "retired"), *((t, "removed") for t in ("item", "task", "annotator"))]
    for table, name in flags:
        op.add_column(
            table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    for name, default in (("role", "person"), ("exclusion_reason", "")):
        op.add_column(
            "annotator", sa.Column(name, sa.Text(), nullable=False, server_default=default)
        )


def _add_batches() -> None:
    """All assignments become one batch. Its uid is 0, in a project and its packages alike."""
    batch = op.create_table(
        "batch",
        sa.Column("uid", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("purpose", sa.SmallInteger(), nullable=False),
        sa.Column("tasks", sa.Text(), nullable=False),
        sa.Column("sample", sa.Text()),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("created_at", sa.BigInteger()),
        sa.PrimaryKeyConstraint("uid", name="pk_batch"),
        sa.UniqueConstraint("name", name="uq_batch_name"),
    )
    tx = op.get_bind()
    if tx.scalar(sa.text("SELECT count(*) FROM assignment")):
        tasks = json.dumps(tx.scalars(sa.text("SELECT uid FROM task ORDER BY id")).all())
        row = {"uid": 0, "position": 0, "name": "Batch 1", "purpose": 0, "message": ""}
        op.bulk_insert(batch, [{**row, "tasks": tasks}])

    # SQLite cannot change a primary key.
    op.execute("CREATE TABLE old_assignment AS SELECT * FROM assignment")
    op.drop_table("assignment")
    op.create_table(
        "assignment",
        sa.Column("annotator_id", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("batch_uid", sa.BigInteger(), nullable=False),
        sa.Column("purpose", sa.SmallInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["annotator_id"], ["annotator.id"], name="fk_assignment_annotator_id"
        ),
        sa.ForeignKeyConstraint(["item_id"], ["item.id"], name="fk_assignment_item_id"),
        sa.ForeignKeyConstraint(["batch_uid"], ["batch.uid"], name="fk_assignment_batch_uid"),
        sa.PrimaryKeyConstraint(
            "annotator_id", "item_id", "round", "batch_uid", name="pk_assignment"
        ),
    )
    # Purpose 0 is independent, and 1 is a repeat.
    op.execute(
        "INSERT INTO assignment SELECT annotator_id, item_id, round, 0, "
        "CASE WHEN round = 1 THEN 0 ELSE 1 END FROM old_assignment"
    )
    op.drop_table("old_assignment")


def _add_purposes() -> None:
    op.add_column("revision", sa.Column("purpose", sa.SmallInteger()))
    op.add_column("revision", sa.Column("batch_uid", sa.BigInteger()))
    op.add_column("revision", sa.Column("assisted", sa.SmallInteger()))
    same_turn = " AND ".join(
        f"other.{name} = revision.{name}" for name in ("item_id", "annotator_id", "round")
    )
    op.execute(
        "UPDATE revision SET batch_uid = 0 WHERE import_batch_id IS NULL "
        f"AND EXISTS (SELECT 1 FROM assignment AS other WHERE {same_turn})"
    )
    # Purpose 3 is a redo: an import changed the value of an answer, and all that came after.
    same_answer = f"{same_turn} AND other.task_id = revision.task_id"
    op.execute(
        "UPDATE revision SET purpose = 3 "
        "WHERE depth > 0 AND round = 1 AND import_batch_id IS NOT NULL AND EXISTS ("
        f"SELECT 1 FROM revision AS other WHERE {same_answer} "
        "AND other.uid = revision.parent_uid AND other.value_id <> revision.value_id "
        "AND coalesce(other.import_batch_id, -1) <> revision.import_batch_id)"
    )
    op.execute(
        "UPDATE revision SET purpose = 3 WHERE depth > 1 AND EXISTS ("
        f"SELECT 1 FROM revision AS other WHERE {same_answer} "
        "AND other.purpose = 3 AND other.depth < revision.depth)"
    )


def _add_operations() -> None:
    op.add_column(
        "project", sa.Column("packed_end", sa.Integer(), nullable=False, server_default="0")
    )
    op.create_table(
        "operation",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("made_by", sa.Text(), nullable=False),
        sa.Column("made_at", sa.BigInteger(), nullable=False),
        sa.Column("undone", sa.Boolean(), nullable=False),
        sa.Column("undoes", sa.Integer()),
        sa.Column("answers_end", sa.Integer(), nullable=False),
        sa.Column("rulings_end", sa.Integer(), nullable=False),
        sa.Column("changes", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_operation"),
    )
    op.create_index("ix_operation_undoes", "operation", ["undoes"])


def _add_feedback() -> None:
    op.add_column("revision", sa.Column("question", sa.SmallInteger()))
    op.add_column("revision", sa.Column("shown", sa.BigInteger()))
    owners = ("item", "annotator", "task", "value")
    op.create_table(
        "feedback",
        sa.Column("uid", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        *(sa.Column(f"{owner}_id", sa.Integer(), nullable=owner != "item") for owner in owners),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("written_at", sa.BigInteger(), nullable=False),
        *(
            sa.ForeignKeyConstraint([f"{owner}_id"], [f"{owner}.id"], f"fk_feedback_{owner}_id")
            for owner in owners
        ),
        sa.PrimaryKeyConstraint("uid", name="pk_feedback"),
    )


def _add_media() -> None:
    op.create_table(
        "media",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_media"),
    )


def _add_audits() -> None:
    op.create_table(
        "audit_item",
        sa.Column("gold_version_id", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("batch_uid", sa.BigInteger(), nullable=False),
        sa.Column("seed", sa.BigInteger(), nullable=False),
        sa.Column("gold_is_right", sa.Boolean()),
        sa.Column("judged_by", sa.Text()),
        sa.Column("judged_at", sa.BigInteger()),
        sa.Column("reason", sa.Text()),
        sa.ForeignKeyConstraint(
            ["gold_version_id"], ["gold_version.id"], name="fk_audit_item_gold_version_id"
        ),
        sa.ForeignKeyConstraint(["item_id"], ["item.id"], name="fk_audit_item_item_id"),
        sa.PrimaryKeyConstraint("gold_version_id", "item_id", name="pk_audit_item"),
    )


def _add_models() -> None:
    op.add_column("revision", sa.Column("prediction_uid", sa.BigInteger()))
    op.create_table(
        "prediction_set",
        sa.Column("uid", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("stored_at", sa.BigInteger(), nullable=False),
        sa.Column("predictions", sa.Integer(), nullable=False),
        sa.Column("off_list", sa.Integer(), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("uid", name="pk_prediction_set"),
    )
    op.create_table(
        "model",
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("prediction_uid", sa.BigInteger(), nullable=False),
        sa.Column("blind_share", sa.Double()),
        sa.ForeignKeyConstraint(["task_id"], ["task.id"], name="fk_model_task_id"),
        sa.ForeignKeyConstraint(
            ["prediction_uid"], ["prediction_set.uid"], name="fk_model_prediction_uid"
        ),
        sa.PrimaryKeyConstraint("task_id", "name", name="pk_model"),
    )


def _add_partial_indexes() -> None:
    retired, removed = (sa.column(name, sa.Boolean()) for name in ("retired", "removed"))
    for name, table, condition in (
        ("ix_item_set_aside", "item", retired | removed),
        ("ix_revision_replaced", "revision", sa.column("replaced_by").is_not(None)),
        ("ix_revision_unsure", "revision", sa.column("unsure").is_not(None)),
    ):
        op.create_index(name, table, ["id"], sqlite_where=condition, postgresql_where=condition)
