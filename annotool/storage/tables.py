"""The schema, and the ids of its rows. Both are the same on SQLite and PostgreSQL.

Writers take turns, so ids are handed out as the highest plus one and need no sequences. An `id`
means something in one file only; a `uid` survives copying between files.
"""

import secrets
from functools import cache

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Select,
    SmallInteger,
    String,
    Table,
    Text,
    UniqueConstraint,
    false,
    func,
    select,
)

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


# Alembic keeps this table. It is declared here so that opening a project need not import Alembic.
format_version = Table(
    "format_version",
    metadata,
    Column("version_num", String(32), primary_key=True),
)

# One row.
project = Table(
    "project",
    metadata,
    # Shared by the project's copies and packages.
    Column("uid", Text, primary_key=True),
    Column("name", Text, nullable=False),
    # In a package, the name of the annotator whom it is for.
    Column("package_for", Text),
    # The format that it was created in. What a later format records is unknown from before then.
    Column("first_format", Text, nullable=False, server_default="0001"),
    # In a package: the revisions before this id came with it, and were not given in it.
    Column("packed_end", Integer, nullable=False, server_default="0"),
)

# One row per write that changed anything. See `write_log.py`.
write_log = Table(
    "write_log",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("uid", BigInteger, nullable=False),
)

# Named by content, so that versions share what did not change between them, such as the texts.
gold_part = Table(
    "gold_part",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("packed", LargeBinary, nullable=False),
)

# Audio and pictures, by the digest that items' fields refer to. See `media.py`.
media = Table(
    "media",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)


def id_column() -> Column[int]:
    return Column("id", Integer, primary_key=True, autoincrement=False)


def link(table: str, *, nullable: bool = False, primary_key: bool = False) -> Column[int]:
    """A column `<table>_id` that points at a row of that table."""
    return Column(
        f"{table}_id",
        Integer,
        ForeignKey(f"{table}.id"),
        nullable=nullable,
        primary_key=primary_key,
    )


def flag(name: str) -> Column[bool]:
    return Column(name, Boolean, nullable=False, server_default=false())


def index_where(name: str, condition: ColumnElement[bool], ids: Column[int]) -> Index:
    """An index of the few rows that meet a condition, so that finding them needs no scan."""
    # `postgres.py` repeats the condition. Naming that dialect here would load it for every file.
    return Index(name, ids, sqlite_where=condition)


def revision_number(name: str) -> Column[int]:
    """A column that numbers the contents of one item, from 0."""
    return Column(name, Integer, nullable=False, server_default="0")


# Ids run from 0 without gaps and are never reused, so an id is also a position in an array.
item = Table(
    "item",
    metadata,
    id_column(),
    Column("key", Text, nullable=False, unique=True),
    Column("text", Text),
    # A JSON object.
    Column("fields", Text),
    # Which revision of the item this content is.
    revision_number("revision"),
    # Its answers stay, and count in no figure.
    flag("retired"),
    # The operation that added it was undone. Its row only keeps its position.
    flag("removed"),
)
index_where("ix_item_set_aside", item.c.retired | item.c.removed, item.c.id)

# Contents that an item had before or has had since, and those that were answered in another file.
item_revision = Table(
    "item_revision",
    metadata,
    link("item", primary_key=True),
    Column("revision", Integer, primary_key=True, autoincrement=False),
    Column("text", Text),
    Column("fields", Text),
    # The revision that this one only corrects, so that answers to that one still hold.
    Column("corrects", Integer),
)

task = Table(
    "task",
    metadata,
    id_column(),
    Column("uid", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    # A JSON object of the task's other attributes.
    Column("settings", Text, nullable=False),
    # It leaves desks, packages and lists, and keeps its answers and gold.
    flag("archived"),
    # Removed by the lead, or by an undo. The row stays, so that this can be undone.
    flag("removed"),
)
ACTIVE_TASK = ~task.c.archived & ~task.c.removed

# Stored values name labels by uid, so a rename or a merge rewrites no answer.
label = Table(
    "label",
    metadata,
    Column("uid", Text, primary_key=True),
    link("task"),
    Column("position", Integer, nullable=False),
    Column("name", Text, nullable=False),
    Column("description", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("colour", Text, nullable=False),
    # Set on a merged label and on a former name; it always points at a label in use.
    Column("merged_into", Text, ForeignKey("label.uid", deferrable=True, initially="DEFERRED")),
    # Taken off the list while no value here used it. One from a package may bring it back.
    Column("removed", Boolean, nullable=False),
    # Its answers keep it, but no desk offers it and it cannot become gold.
    flag("retired"),
)

guidelines = Table(
    "guidelines",
    metadata,
    link("task", primary_key=True),
    Column("revision", Integer, primary_key=True, autoincrement=False),
    Column("markdown", Text, nullable=False),
    Column("written_at", BigInteger, nullable=False),
)

annotator = Table(
    "annotator",
    metadata,
    id_column(),
    Column("uid", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False, unique=True),
    # A `Role`.
    Column("role", Text, nullable=False, server_default="person"),
    # Their answers stay, and count in no figure.
    flag("excluded"),
    Column("exclusion_reason", Text, nullable=False, server_default=""),
    # As for a task.
    flag("removed"),
)

# Names given up by a rename, each with whoever had it last. Files that use them still import.
former_annotator_name = Table(
    "former_annotator_name", metadata, Column("name", Text, primary_key=True), link("annotator")
)
former_task_name = Table(
    "former_task_name", metadata, Column("name", Text, primary_key=True), link("task")
)

# One named hand-out of work.
batch = Table(
    "batch",
    metadata,
    Column("uid", BigInteger, primary_key=True, autoincrement=False),
    Column("position", Integer, nullable=False),
    Column("name", Text, nullable=False, unique=True),
    # A `Purpose`.
    Column("purpose", SmallInteger, nullable=False),
    # A JSON list of task uids.
    Column("tasks", Text, nullable=False),
    Column("sample", Text),
    Column("message", Text, nullable=False),
    Column("created_at", BigInteger),
)

# An assignment covers its batch's tasks, which are answered on one screen.
assignment = Table(
    "assignment",
    metadata,
    link("annotator", primary_key=True),
    link("item", primary_key=True),
    Column("round", Integer, primary_key=True, autoincrement=False),
    Column("batch_uid", BigInteger, ForeignKey("batch.uid"), primary_key=True),
    # Its batch's, except for items that are mixed in, such as controls.
    Column("purpose", SmallInteger, nullable=False),
)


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
import_batch = Table(
    "import_batch",
    metadata,
    id_column(),
    link("task"),
    # A JSON object: the uid that each name of a task, label or annotator stood for at the time.
    Column("names", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("imported_at", BigInteger, nullable=False),
)

# In `revision.outdated`: the operation that brought the revision was undone.
UNDONE = 2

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
    link("import_batch", nullable=True),
    # The one column that changes: NULL while current, then the id of the revision whose arrival
    # ended that. With it, many short reads add up to one consistent snapshot.
    Column("replaced_by", Integer),
    # The content that was on screen.
    revision_number("item_revision"),
    # 1 where it was given on other content or another scale, or `UNDONE`. Such a revision is kept
    # as history, and is never current.
    Column("outdated", SmallInteger),
    # A `Purpose`. NULL is independent in round 1, and a repeat in a later round.
    Column("purpose", SmallInteger),
    # No foreign key: an answer may come back in a package after its batch was taken back.
    Column("batch_uid", BigInteger),
    # 1 or NULL. A model's suggestion was on screen.
    Column("assisted", SmallInteger),
    # 1 or NULL. The note asks the lead for a reply.
    Column("question", SmallInteger),
    # The order in which the item's candidates were on screen. See `model.preferences.order_code`.
    Column("shown", BigInteger),
    # The `prediction_set` that suggested to this desk, also where the item was kept blind.
    Column("prediction_uid", BigInteger),
    Index(None, "item_id", "annotator_id"),
)
index_where("ix_revision_replaced", revision.c.replaced_by.is_not(None), revision.c.id)
index_where("ix_revision_unsure", revision.c.unsure.is_not(None), revision.c.id)

# What the lead tells annotators about one item. See `feedback.py`.
feedback = Table(
    "feedback",
    metadata,
    Column("uid", BigInteger, primary_key=True, autoincrement=False),
    Column("kind", Text, nullable=False),
    link("item"),
    link("annotator", nullable=True),
    link("task", nullable=True),
    link("value", nullable=True),
    Column("question", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("written_at", BigInteger, nullable=False),
)


# One act of the lead on the gold, or one import of gold values.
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
    # "by_hand", "in_bulk" or "imported".
    Column("kind", Text, nullable=False, server_default="by_hand"),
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
    # The content that was decided on.
    revision_number("item_revision"),
    # NULL for a whole item. Otherwise the value is one part, and this is its `Verdict`.
    Column("verdict", SmallInteger),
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
    # Packed columns, one row per item, and a packed JSON list of values with labels by uid.
    Column("basis", LargeBinary, nullable=False),
    Column("value", LargeBinary, nullable=False),
    Column("confidence", LargeBinary, nullable=False),
    Column("tied", LargeBinary, nullable=False),
    Column("payloads", LargeBinary, nullable=False),
    # Where values have parts: the packed columns of a `PartStanding`, and its parts as payloads.
    Column("part_columns", LargeBinary),
    Column("part_payloads", LargeBinary),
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

# An item that was drawn for an audit of a version.
audit_item = Table(
    "audit_item",
    metadata,
    link("gold_version", primary_key=True),
    link("item", primary_key=True),
    # The hand-out of its sample. No foreign key: it may have been taken back.
    Column("batch_uid", BigInteger, nullable=False),
    Column("seed", BigInteger, nullable=False),
    # The lead's verdict on a disagreement.
    Column("gold_is_right", Boolean),
    Column("judged_by", Text),
    Column("judged_at", BigInteger),
    Column("reason", Text),
)


sample = Table(
    "sample",
    metadata,
    id_column(),
    Column("name", Text, nullable=False, unique=True),
    # A JSON object: the method, the seed and the other settings.
    Column("design", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("population", BigInteger, nullable=False),
)

sample_item = Table(
    "sample_item",
    metadata,
    link("sample", primary_key=True),
    link("item", primary_key=True),
    # NULL where the method has no inclusion probabilities.
    Column("probability", Double),
)


run = Table(
    "run",
    metadata,
    id_column(),
    link("gold_version"),
    Column("split", Text),
    Column("name", Text, nullable=False),
    Column("digest", Text, nullable=False),
    # A JSON object: the first measure, its estimate, the signature and the time.
    Column("summary", Text, nullable=False),
    # Compressed JSON, from which every score can be worked out again.
    Column("output", LargeBinary, nullable=False),
)


# One model's predictions at one time. Rows never change. See `predictions.py`.
prediction_set = Table(
    "prediction_set",
    metadata,
    Column("uid", BigInteger, primary_key=True, autoincrement=False),
    Column("name", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("stored_at", BigInteger, nullable=False),
    Column("predictions", Integer, nullable=False),
    Column("off_list", Integer, nullable=False),
    Column("packed", LargeBinary, nullable=False),
)

model = Table(
    "model",
    metadata,
    link("task", primary_key=True),
    Column("name", Text, primary_key=True),
    Column("prediction_uid", BigInteger, ForeignKey("prediction_set.uid"), nullable=False),
    # Set on the one model of a task that suggests at the desk.
    Column("blind_share", Double),
)


# One action of the lead. See `operations.py`.
operation = Table(
    "operation",
    metadata,
    id_column(),
    Column("kind", Text, nullable=False),
    Column("summary", Text, nullable=False),
    Column("made_by", Text, nullable=False),
    Column("made_at", BigInteger, nullable=False),
    Column("undone", Boolean, nullable=False),
    # For an undo, and for an undo of that: the operation that it all began with.
    Column("undoes", Integer, index=True),
    # Revisions and rulings from these ids on came later.
    Column("answers_end", Integer, nullable=False),
    Column("rulings_end", Integer, nullable=False),
    Column("changes", LargeBinary, nullable=False),
)


def new_uid() -> str:
    return secrets.token_hex(6)


def next_id(tx: Connection, table: Table) -> int:
    """The first free id, from 0. It stays free to the end of a write transaction."""
    return tx.execute(_after_highest(table)).scalar_one()


@cache
def _after_highest(table: Table) -> Select[int]:
    return select(func.coalesce(func.max(table.c.id) + 1, 0))
