"""A project's database, and its transactions: `read` and `write`."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from threading import Lock
from typing import Any

from sqlalchemy import Connection, Table, insert, inspect, select

from annotool.model.errors import REPLACED, InputError, ProjectError
from annotool.storage import write_log
from annotool.storage.backend import Backend, damaged, for_the_lead
from annotool.storage.tables import format_version, metadata, project

# The latest revision in migrations/versions.
FORMAT_VERSION = "0002"

# An open transaction. Outside this package it is only handed on.
Tx = Connection
# Gives a transaction to read in. `Database.read` gives a new one each time, and `within` the same.
Reading = Callable[[], AbstractContextManager[Tx]]


class Database:
    """An open project. It is safe to share between threads. Transactions do not nest.

    It remembers the latest write that it has seen. A file that lacks that write is an older or a
    diverged copy, in which ids may mean something else, so nothing is written to it.
    """

    def __init__(self, backend: Backend, *, in_place: bool = True) -> None:
        with backend.transaction(write=False) as tx:
            backend.identify(tx)
            version = _only_row(tx, backend, format_version).version_num
        if version != FORMAT_VERSION:
            # Alembic takes a while to load.
            from annotool.storage.migrations import upgrade

            backend = upgrade(backend, version, in_place=in_place)
        with backend.transaction(write=False) as tx:
            row = _only_row(tx, backend, project)
            seen = write_log.latest(tx) if write_log.has_log(tx) else None
        if seen is None:
            raise damaged(backend.location)
        self.backend = backend
        self.uid: str = row.uid
        self.name: str = row.name
        self.package_for: str | None = row.package_for
        self.first_format: str = row.first_format
        self._seen, self._seen_lock = seen, Lock()

    @contextmanager
    def read(self) -> Iterator[Tx]:
        """Keep it short: on SQLite, a save waits for every reader."""
        with self.backend.transaction(write=False) as tx:
            if latest := write_log.latest_since(tx, self._seen):
                self._see(latest)
            yield tx

    @contextmanager
    def write(self) -> Iterator[Tx]:
        """On disk when the block ends; as if it never happened when the block raises."""
        self.refuse_login()
        with self.backend.transaction(write=True) as tx:
            latest = self._require_same_project(tx)
            yield tx
            if self.backend.has_changes(tx):
                latest = write_log.append(tx, latest)
                self.backend.follow_changes(tx)
        self._see(latest)

    @contextmanager
    def write_as_login(self) -> Iterator[Tx]:
        """`write` for a limited login, which can only ask the server to save and log answers."""
        with self.backend.transaction(write=True) as tx:
            latest = self._require_same_project(tx)
            yield tx
            latest = write_log.latest(tx) or latest
        self._see(latest)

    @contextmanager
    def rehearse(self) -> Iterator[Tx]:
        """A `write` that is always undone, to see what it would do."""
        self.refuse_login()
        with self.backend.transaction(write=True) as tx:
            self._require_same_project(tx)
            yield tx
            tx.rollback()

    def was_replaced(self) -> bool:
        """Whether the project now lacks something that it held while it was open."""
        seen = self._seen
        with self.backend.transaction(write=False) as tx:
            return write_log.latest_since(tx, seen) is None

    def refuse_replaced(self) -> None:
        """Raise as a write would. For writes that another process makes on this one's behalf."""
        with self.backend.transaction(write=False) as tx:
            self._require_same_project(tx)

    def refuse_login(self) -> None:
        """Raise for a login that is limited to one annotator's work."""
        if self.backend.is_limited:
            raise for_the_lead()

    def refuse_package(self) -> None:
        """Raise in a package. For the lead's steps, which no merge would bring back."""
        self.refuse_login()
        if self.package_for is not None:
            raise InputError(
                "correction_in_package",
                "This is a package, and only its answers are ever merged. Make this change in the "
                "project itself.",
            )

    def close(self) -> None:
        self.backend.close()

    def _require_same_project(self, tx: Tx) -> write_log.Entry:
        if latest := write_log.latest_since(tx, self._seen):
            return latest
        raise ProjectError(
            REPLACED,
            "{location} was replaced by another file while it was open. Open it again.",
            location=self.backend.location,
        )

    def _see(self, entry: write_log.Entry) -> None:
        with self._seen_lock:
            self._seen = max(self._seen, entry)


def within(tx: Tx) -> Reading:
    return lambda: nullcontext(tx)


def lay_out(tx: Tx, uid: str, name: str, package_for: str | None = None) -> None:
    """Make an empty database an empty project."""
    metadata.create_all(tx, checkfirst=False)
    tx.execute(insert(format_version).values(version_num=FORMAT_VERSION))
    row = {"uid": uid, "name": name, "package_for": package_for, "first_format": FORMAT_VERSION}
    tx.execute(insert(project), row)
    write_log.append(tx, None)


def _only_row(tx: Tx, backend: Backend, table: Table) -> Any:
    rows = tx.execute(select(table)).all() if inspect(tx).has_table(table.name) else []
    if len(rows) != 1:
        raise damaged(backend.location)
    return rows[0]
