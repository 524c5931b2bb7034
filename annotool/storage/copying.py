"""Copying a whole project between files and servers."""

from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Select, Table, select, update

from annotool.model.errors import ProjectError
from annotool.storage.backend import Backend, backend_at
from annotool.storage.bulk import insert_columns
from annotool.storage.ids import new_uid
from annotool.storage.sqlite import SqliteFile
from annotool.storage.tables import metadata, project

_ROWS_A_BATCH = 20_000


def copy_project(source: Backend, location: str | Path, *, force: bool = False) -> None:
    """The copy is of one moment, even while people label."""
    target = backend_at(location)
    if (source.path or source.location) == (target.path or target.location):
        raise ProjectError(f"{source.location} cannot be copied onto itself.")
    if isinstance(source, SqliteFile) and isinstance(target, SqliteFile):
        with target.copying(source, force=force) as into:
            _set_apart(into)
        return
    with source.transaction(write=False) as tx, target.creating(force=force) as into:
        metadata.create_all(into, checkfirst=False)
        for table in metadata.sorted_tables:
            copy_rows(tx, select(table).order_by(*table.primary_key), into, table)
        _set_apart(into)


def copy_rows(tx: Connection, query: Select[Any], into: Connection, table: Table) -> None:
    """Insert a query's rows, whose columns are named as the table's."""
    rows = tx.execute(query, execution_options={"yield_per": _ROWS_A_BATCH})
    names = list(rows.keys())
    for batch in rows.partitions(_ROWS_A_BATCH):
        insert_columns(into, table, dict(zip(names, zip(*batch, strict=True), strict=True)))


def _set_apart(tx: Connection) -> None:
    # From here on the two hand out ids apart, so one must never pass for the other.
    tx.execute(update(project).values(numbering_uid=new_uid()))
