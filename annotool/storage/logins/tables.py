"""What a server keeps for its logins. These tables are no part of the project or of its copies."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)
from sqlalchemy.dialects.postgresql import ARRAY

metadata = MetaData()

# By uid, so that a login outlives a rename and a restore, and never passes to someone else.
login = Table(
    "login",
    metadata,
    Column("role", Text, primary_key=True),
    Column("annotator_uid", Text, nullable=False, unique=True),
)

# Each item as it is handed out.
login_item = Table(
    "login_item",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    # A digest of the content and the tasks that the row was worked out from.
    Column("source", Text, nullable=False),
    Column("has_text", Boolean, nullable=False),
    Column("fields", Text),
    # For each of the project's candidates its place in `fields`, and the other way round. From 0.
    Column("places", ARRAY(Integer)),
    Column("origins", ARRAY(Integer)),
    # The digests of its audio and pictures.
    Column("media", ARRAY(Text)),
    Index("ix_login_item_media", "media", postgresql_using="gin"),
)

# The suggestions that one annotator gets, packed as a set of predictions.
login_suggestions = Table(
    "login_suggestions",
    metadata,
    Column("annotator_id", Integer, primary_key=True),
    Column("task_id", Integer, primary_key=True),
    Column("prediction_uid", BigInteger, nullable=False),
    Column("blind_share", Double, nullable=False),
    Column("packed", LargeBinary, nullable=False),
)

# A lasting id for the value of each piece of feedback.
login_feedback = Table(
    "login_feedback",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("uid", BigInteger, nullable=False, unique=True),
)
