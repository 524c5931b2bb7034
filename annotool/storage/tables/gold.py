"""Decisions, the gray zone and frozen versions."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
)

from annotool.storage.tables.base import id_column, link, metadata

# One act of the lead, or one import of gold values. It is the unit of undo.
ruling = Table(
    "ruling",
    metadata,
    id_column(),
    link("task"),
    Column("made_by", Text, nullable=False),
    Column("made_at", BigInteger, nullable=False),
    Column("reason", Text, nullable=False),
    # Revisions from this id on came later, and make the ruling stale. NULL for imported gold,
    # which never rested on the answers.
    Column("answers_end", Integer),
    Column("undone", Boolean, nullable=False),
)

# Rows are only ever added. An item's latest ruling is in force, a person's before any import's.
# Several rows of one ruling on one item are several accepted values.
decision = Table(
    "decision",
    metadata,
    id_column(),
    link("ruling"),
    link("item"),
    # NULL for gray.
    link("value", nullable=True),
    # The ruling that took this one back, uncovering the one before.
    Column("withdrawn_by", Integer, ForeignKey("ruling.id")),
    Index(None, "item_id"),
)

# What the task's rule made of the answers when it last ran. It can always be worked out again.
gold_build = Table(
    "gold_build",
    metadata,
    link("task", primary_key=True),
    # A JSON object.
    Column("rule", Text, nullable=False),
    Column("answers_end", Integer, nullable=False),
    # A digest of all else that the outcome rests on.
    Column("grounds", Text, nullable=False),
    # Packed columns, one row an item, and a packed JSON list of values with labels by uid.
    Column("basis", LargeBinary, nullable=False),
    Column("value", LargeBinary, nullable=False),
    Column("confidence", LargeBinary, nullable=False),
    Column("tied", LargeBinary, nullable=False),
    Column("payloads", LargeBinary, nullable=False),
)

gold_version = Table(
    "gold_version",
    metadata,
    id_column(),
    link("task"),
    Column("name", Text, nullable=False),
    # A JSON object of the digest of each part, from which the version's hash is worked out.
    Column("manifest", Text, nullable=False),
    Column("frozen_at", BigInteger, nullable=False),
    Column("frozen_by", Text, nullable=False),
    # A JSON object of what a list of versions shows.
    Column("summary", Text, nullable=False),
    Column("card", Text, nullable=False),
    UniqueConstraint("task_id", "name"),
)

# Named by content, so that versions share what did not change between them, such as the texts.
gold_part = Table(
    "gold_part",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("packed", LargeBinary, nullable=False),
)
