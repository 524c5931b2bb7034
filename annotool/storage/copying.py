"""Copying a whole project between files and servers."""

from typing import Any

from sqlalchemy import Connection, Select, Table, select

from annotool.storage.backend import Backend, for_the_lead
from annotool.storage.bulk import BATCH_SIZE, insert_columns
from annotool.storage.sqlite import SqliteFile
from annotool.storage.tables import media, metadata


def copy_project(
    source: Backend, target: Backend, *, force: bool = False, replace_project: bool = False
) -> None:
    """Copy the project as it is at one moment, even while people label.

    The options are those of `files.refuse_existing`.
    """
    if source.is_limited:
        raise for_the_lead()
    if isinstance(source, SqliteFile) and isinstance(target, SqliteFile):
        target.copy_from(source, force=force, replace_project=replace_project)
        return
    with (
        source.transaction(write=False) as tx,
        target.creating(force=force, replace_project=replace_project) as into,
    ):
        metadata.create_all(into, checkfirst=False)
        for table in metadata.sorted_tables:
            copy_rows(tx, select(table).order_by(*table.primary_key), into, table)


def copy_rows(tx: Connection, query: Select[Any], into: Connection, table: Table) -> None:
    """Insert a query's rows, whose columns are named as the table's."""
    size = 1 if table is media else BATCH_SIZE
    rows = tx.execute(query, execution_options={"yield_per": size})
    names = list(rows.keys())
    for batch in rows.partitions(size):
        insert_columns(into, table, dict(zip(names, zip(*batch, strict=True), strict=True)))
