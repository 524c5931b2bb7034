"""What a project is made of before anyone answers."""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Integer, String, Table, Text

from annotool.storage.tables.base import id_column, link, metadata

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
    # New wherever ids are handed out afresh, as in a package.
    Column("numbering_uid", Text, nullable=False),
    Column("name", Text, nullable=False),
    # In a package, the name of the annotator whom it is for.
    Column("package_for", Text),
)

# Ids run from 0 without gaps and are never reused, so an id is also a position in an array.
item = Table(
    "item",
    metadata,
    id_column(),
    Column("key", Text, nullable=False, unique=True),
    Column("text", Text),
    # A JSON object.
    Column("fields", Text),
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
)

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
    Column("retired", Boolean, nullable=False),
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
)

# An assignment covers every task, as they are answered on one screen.
assignment = Table(
    "assignment",
    metadata,
    link("annotator", primary_key=True),
    link("item", primary_key=True),
    Column("round", Integer, primary_key=True, autoincrement=False),
)
