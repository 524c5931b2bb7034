"""Named draws of items."""

from sqlalchemy import BigInteger, Column, Double, Table, Text

from annotool.storage.tables.base import id_column, link, metadata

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
