"""Opening and creating a project's database, and its two doors: `read` and `write`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, insert, select
from sqlalchemy.exc import DBAPIError

from annotool.files import whole_file
from annotool.model.errors import ProjectError
from annotool.storage.backend import Backend
from annotool.storage.ids import new_uid
from annotool.storage.sqlite import SqliteFile
from annotool.storage.tables import metadata
from annotool.storage.tables.project import format_version, project

FORMAT_VERSION = "0001"

# An open transaction. Outside this package it is only handed on.
Tx = Connection


class Database:
    """Safe to share between threads. Transactions do not nest."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        with _transaction(backend, write=False) as tx:
            backend.identify(tx)
            version = tx.scalar(select(format_version))
            if version != FORMAT_VERSION:
                raise ProjectError(
                    f"{backend.location} was saved by a newer annotool (format {version}). "
                    "Upgrade annotool to open it."
                )
            row = tx.execute(select(project)).one()
        self.uid: str = row.uid
        self.name: str = row.name
        self.package_for: str | None = row.package_for
        self._numbering_uid: str = row.numbering_uid

    @classmethod
    def open(cls, location: str | Path) -> Self:
        return cls(SqliteFile(Path(location)))

    @classmethod
    def create(cls, location: str | Path, name: str, *, force: bool = False) -> Self:
        with whole_file(Path(location), force=force) as scratch:
            scratch.touch()
            backend = SqliteFile(scratch)
            with _transaction(backend, write=True) as tx:
                backend.stamp(tx)
                metadata.create_all(tx, checkfirst=False)
                tx.execute(insert(format_version).values(version_num=FORMAT_VERSION))
                tx.execute(
                    insert(project).values(uid=new_uid(), numbering_uid=new_uid(), name=name)
                )
        return cls.open(location)

    @contextmanager
    def read(self) -> Iterator[Tx]:
        """Keep it short: on SQLite, a save waits for every reader."""
        with _transaction(self.backend, write=False) as tx:
            yield tx

    @contextmanager
    def write(self) -> Iterator[Tx]:
        """On disk when the block ends; as if it never happened when the block raises."""
        with _transaction(self.backend, write=True) as tx:
            if tx.scalar(select(project.c.numbering_uid)) != self._numbering_uid:
                raise ProjectError(
                    f"{self.backend.location} was replaced by another file while it was open. "
                    "Open it again."
                )
            yield tx

    def close(self) -> None:
        self.backend.engine.dispose()


@contextmanager
def _transaction(backend: Backend, *, write: bool) -> Iterator[Tx]:
    try:
        with backend.engine.begin() as tx:
            backend.begin(tx, write=write)
            yield tx
    except DBAPIError as error:
        cause = backend.explain(error.orig or error)
        if cause is None:
            raise
        raise ProjectError(cause) from error
