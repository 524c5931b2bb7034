"""Answers, as revisions that are only ever added."""

from sqlalchemy import BigInteger, Column, Index, Integer, SmallInteger, Table, Text

from annotool.storage.tables.base import id_column, link, metadata

# Equal values share a row, so that the answers of any kind load as three columns of integers.
value = Table(
    "value",
    metadata,
    id_column(),
    link("task"),
    Column("checksum", BigInteger, nullable=False, index=True),
    # JSON, with labels' uids in place of their names.
    Column("payload", Text, nullable=False),
)

# One task's share of one import.
delivery = Table(
    "delivery",
    metadata,
    id_column(),
    link("task"),
    Column("digest", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("imported_at", BigInteger, nullable=False),
)

# The revisions of one answer share item, task, annotator and round. The current one has the
# highest (depth, answered_at, uid), which no order of merging can change.
revision = Table(
    "revision",
    metadata,
    id_column(),
    Column("uid", BigInteger, nullable=False),
    Column("parent_uid", BigInteger),
    # A second parent: the rival revision whose conflict this one settles.
    Column("settles_uid", BigInteger),
    Column("depth", Integer, nullable=False),
    link("item"),
    link("task"),
    link("annotator"),
    Column("round", SmallInteger, nullable=False),
    Column("state", SmallInteger, nullable=False),
    link("value", nullable=True),
    # 1 or NULL.
    Column("unsure", SmallInteger),
    Column("note", Text),
    Column("milliseconds", BigInteger),
    # Unix time in seconds.
    Column("answered_at", BigInteger),
    Column("guidelines_revision", Integer),
    link("delivery", nullable=True),
    # The one column that changes: NULL while current, then the id of the revision whose arrival
    # ended that. With it, many short reads add up to one consistent snapshot.
    Column("replaced_by", Integer),
    Index(None, "item_id", "annotator_id"),
)
