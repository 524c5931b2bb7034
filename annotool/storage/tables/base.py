"""What all tables share."""

from sqlalchemy import Column, ForeignKey, Integer, MetaData

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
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
