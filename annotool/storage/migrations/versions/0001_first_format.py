"""The first format."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "annotator",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("uid", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_annotator"),
        sa.UniqueConstraint("name", name="uq_annotator_name"),
        sa.UniqueConstraint("uid", name="uq_annotator_uid"),
    )
    op.create_table(
        "gold_part",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("packed", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_gold_part"),
    )
    op.create_table(
        "item",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("text", sa.Text()),
        sa.Column("fields", sa.Text()),
        sa.PrimaryKeyConstraint("id", name="pk_item"),
        sa.UniqueConstraint("key", name="uq_item_key"),
    )
    op.create_table(
        "project",
        sa.Column("uid", sa.Text(), nullable=False),
        sa.Column("numbering_uid", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("package_for", sa.Text()),
        sa.PrimaryKeyConstraint("uid", name="pk_project"),
    )
    op.create_table(
        "sample",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("design", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("population", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sample"),
        sa.UniqueConstraint("name", name="uq_sample_name"),
    )
    op.create_table(
        "task",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("uid", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("settings", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_task"),
        sa.UniqueConstraint("name", name="uq_task_name"),
        sa.UniqueConstraint("uid", name="uq_task_uid"),
    )
    op.create_table(
        "assignment",
        sa.Column("annotator_id", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("round", sa.Integer(), autoincrement=False, nullable=False),
        sa.ForeignKeyConstraint(
            ["annotator_id"], ["annotator.id"], name="fk_assignment_annotator_id"
        ),
        sa.ForeignKeyConstraint(["item_id"], ["item.id"], name="fk_assignment_item_id"),
        sa.PrimaryKeyConstraint("annotator_id", "item_id", "round", name="pk_assignment"),
    )
    op.create_table(
        "delivery",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("imported_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["task_id"], ["task.id"], name="fk_delivery_task_id"),
        sa.PrimaryKeyConstraint("id", name="pk_delivery"),
    )
    op.create_table(
        "gold_build",
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("rule", sa.Text(), nullable=False),
        sa.Column("answers_end", sa.Integer(), nullable=False),
        sa.Column("grounds", sa.Text(), nullable=False),
        sa.Column("basis", sa.LargeBinary(), nullable=False),
        sa.Column("value", sa.LargeBinary(), nullable=False),
        sa.Column("confidence", sa.LargeBinary(), nullable=False),
        sa.Column("tied", sa.LargeBinary(), nullable=False),
        sa.Column("payloads", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["task_id"], ["task.id"], name="fk_gold_build_task_id"),
        sa.PrimaryKeyConstraint("task_id", name="pk_gold_build"),
    )
    op.create_table(
        "gold_version",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("manifest", sa.Text(), nullable=False),
        sa.Column("frozen_at", sa.BigInteger(), nullable=False),
        sa.Column("frozen_by", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("card", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["task_id"], ["task.id"], name="fk_gold_version_task_id"),
        sa.PrimaryKeyConstraint("id", name="pk_gold_version"),
        sa.UniqueConstraint("task_id", "name", name="uq_gold_version_task_id_name"),
    )
    op.create_table(
        "guidelines",
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("markdown", sa.Text(), nullable=False),
        sa.Column("written_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["task_id"], ["task.id"], name="fk_guidelines_task_id"),
        sa.PrimaryKeyConstraint("task_id", "revision", name="pk_guidelines"),
    )
    op.create_table(
        "label",
        sa.Column("uid", sa.Text(), nullable=False),
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("colour", sa.Text(), nullable=False),
        sa.Column("merged_into", sa.Text()),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["merged_into"],
            ["label.uid"],
            name="fk_label_merged_into",
            initially="DEFERRED",
            deferrable=True,
        ),
        sa.ForeignKeyConstraint(["task_id"], ["task.id"], name="fk_label_task_id"),
        sa.PrimaryKeyConstraint("uid", name="pk_label"),
    )
    op.create_table(
        "ruling",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("made_by", sa.Text(), nullable=False),
        sa.Column("made_at", sa.BigInteger(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("answers_end", sa.Integer()),
        sa.Column("undone", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["task_id"], ["task.id"], name="fk_ruling_task_id"),
        sa.PrimaryKeyConstraint("id", name="pk_ruling"),
    )
    op.create_table(
        "sample_item",
        sa.Column("sample_id", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("probability", sa.Double()),
        sa.ForeignKeyConstraint(["item_id"], ["item.id"], name="fk_sample_item_item_id"),
        sa.ForeignKeyConstraint(["sample_id"], ["sample.id"], name="fk_sample_item_sample_id"),
        sa.PrimaryKeyConstraint("sample_id", "item_id", name="pk_sample_item"),
    )
    op.create_table(
        "value",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("checksum", sa.BigInteger(), nullable=False),
        sa.Column("payload", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["task_id"], ["task.id"], name="fk_value_task_id"),
        sa.PrimaryKeyConstraint("id", name="pk_value"),
    )
    op.create_index("ix_value_checksum", "value", ["checksum"], unique=False)
    op.create_table(
        "decision",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("ruling_id", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("value_id", sa.Integer()),
        sa.Column("withdrawn_by", sa.Integer()),
        sa.ForeignKeyConstraint(["item_id"], ["item.id"], name="fk_decision_item_id"),
        sa.ForeignKeyConstraint(["ruling_id"], ["ruling.id"], name="fk_decision_ruling_id"),
        sa.ForeignKeyConstraint(["value_id"], ["value.id"], name="fk_decision_value_id"),
        sa.ForeignKeyConstraint(["withdrawn_by"], ["ruling.id"], name="fk_decision_withdrawn_by"),
        sa.PrimaryKeyConstraint("id", name="pk_decision"),
    )
    op.create_index("ix_decision_item_id", "decision", ["item_id"], unique=False)
    op.create_table(
        "revision",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("uid", sa.BigInteger(), nullable=False),
        sa.Column("parent_uid", sa.BigInteger()),
        sa.Column("settles_uid", sa.BigInteger()),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("item_id", sa.Integer(), nullable=False),
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("annotator_id", sa.Integer(), nullable=False),
        sa.Column("round", sa.SmallInteger(), nullable=False),
        sa.Column("state", sa.SmallInteger(), nullable=False),
        sa.Column("value_id", sa.Integer()),
        sa.Column("unsure", sa.SmallInteger()),
        sa.Column("note", sa.Text()),
        sa.Column("milliseconds", sa.BigInteger()),
        sa.Column("answered_at", sa.BigInteger()),
        sa.Column("guidelines_revision", sa.Integer()),
        sa.Column("delivery_id", sa.Integer()),
        sa.Column("replaced_by", sa.Integer()),
        sa.ForeignKeyConstraint(
            ["annotator_id"], ["annotator.id"], name="fk_revision_annotator_id"
        ),
        sa.ForeignKeyConstraint(["delivery_id"], ["delivery.id"], name="fk_revision_delivery_id"),
        sa.ForeignKeyConstraint(["item_id"], ["item.id"], name="fk_revision_item_id"),
        sa.ForeignKeyConstraint(["task_id"], ["task.id"], name="fk_revision_task_id"),
        sa.ForeignKeyConstraint(["value_id"], ["value.id"], name="fk_revision_value_id"),
        sa.PrimaryKeyConstraint("id", name="pk_revision"),
    )
    op.create_index(
        "ix_revision_item_id_annotator_id", "revision", ["item_id", "annotator_id"], unique=False
    )
    op.create_table(
        "run",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("gold_version_id", sa.Integer(), nullable=False),
        sa.Column("split", sa.Text()),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("output", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["gold_version_id"], ["gold_version.id"], name="fk_run_gold_version_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_run"),
    )
