"""Systems' outputs, scored against a gold version."""

from sqlalchemy import Column, LargeBinary, Table, Text

from annotool.storage.tables.base import id_column, link, metadata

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
