"""Opening and creating a project's database, and its two doors: `read` and `write`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, Table, insert, inspect, select

from annotool.model.errors import ProjectError
from annotool.storage.backend import DAMAGED, Backend, backend_at
from annotool.storage.ids import new_uid
from annotool.storage.tables import format_version, metadata, project

# The latest revision in migrations/versions.
FORMAT_VERSION = "0002"

# An open transaction. Outside this package it is only handed on.
Tx = Connection

_NUMBERING = select(project.c.numbering_uid)


class Database:
    """Safe to share between threads. Transactions do not nest."""

    def __init__(self, backend: Backend, *, in_place: bool = True) -> None:
        self.backend = backend
        with self.read() as tx:
            backend.identify(tx)
            version = _only_row(tx, backend, format_version).version_num
        if version != FORMAT_VERSION:
            from annotool.storage.migrations import upgrade

            self.backend = upgrade(backend, version, in_place=in_place)
        with self.read() as tx:
            row = _only_row(tx, backend, project)
        self.uid: str = row.uid
        self.name: str = row.name
        self.package_for: str | None = row.package_for
        self._numbering_uid: str = row.numbering_uid

    @classmethod
    def open(cls, location: str | Path, *, in_place: bool = True) -> Self:
        """A file of an earlier format is upgraded: in a read-only copy, unless `in_place`."""
        backend = backend_at(location)
        try:
            return cls(backend, in_place=in_place)
        except BaseException:
            backend.engine.dispose()
            raise

    @classmethod
    def create(cls, location: str | Path, name: str | None, *, force: bool = False) -> Self:
        backend = backend_at(location)
        with backend.creating(force=force) as tx:
            lay_out(tx, new_uid(), name or backend.default_name)
        return cls(backend)

    def read(self) -> AbstractContextManager[Tx]:
        """Keep it short: on SQLite, a save waits for every reader."""
        return self.backend.transaction(write=False)

    @contextmanager
    def write(self) -> Iterator[Tx]:
        """On disk when the block ends; as if it never happened when the block raises."""
        with self.backend.transaction(write=True) as tx:
            if tx.scalar(_NUMBERING) != self._numbering_uid:
                raise ProjectError(
                    f"{self.backend.location} was replaced by another file while it was open. "
                    "Open it again."
                )
            yield tx

    @contextmanager
    def rehearse(self) -> Iterator[Tx]:
        """A `write` that is always undone, to see what it would do."""
        with self.write() as tx:
            yield tx
            tx.rollback()

    def close(self) -> None:
        self.backend.engine.dispose()


def _only_row(tx: Tx, backend: Backend, table: Table) -> Any:
    rows = tx.execute(select(table)).all() if inspect(tx).has_table(table.name) else []
    if len(rows) != 1:
        raise ProjectError(f"{backend.location} {DAMAGED}")
    return rows[0]


def lay_out(tx: Tx, uid: str, name: str, package_for: str | None = None) -> None:
    """Make an empty database an empty project."""
    metadata.create_all(tx, checkfirst=False)
    tx.execute(insert(format_version).values(version_num=FORMAT_VERSION))
    row = {"uid": uid, "numbering_uid": new_uid(), "name": name, "package_for": package_for}
    tx.execute(insert(project), row)
