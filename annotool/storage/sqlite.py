"""A project in one SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from sqlalchemy import Connection, NullPool, create_engine

from annotool.files import whole_file
from annotool.model.errors import ProjectError
from annotool.storage.backend import APPLICATION_ID, BUSY_SECONDS, DAMAGED, Backend

_PAGES_A_STEP = 500
_MOST_PASSES = 4

_CAUSES = {
    sqlite3.SQLITE_BUSY: "is locked by another program. Try again in a moment.",
    sqlite3.SQLITE_FULL: "cannot grow, as the disk is full. Free some space and try again.",
    sqlite3.SQLITE_READONLY: "is read-only, or lies in a read-only folder.",
    sqlite3.SQLITE_IOERR: "could not be read or written. Is its disk full or unplugged?",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that you may write to it and to its folder.",
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: "is not an annotool project.",
}


class SqliteFile(Backend):
    """Every transaction opens the file afresh, so that it can be copied or moved at any time."""

    path: Path

    def __init__(self, path: Path, shown_as: str | None = None) -> None:
        self.path = path.absolute()
        self.location = shown_as or str(path)
        self.default_name = path.stem
        self.engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)

    @contextmanager
    def creating(self, *, force: bool) -> Iterator[Connection]:
        with self._replacement(force=force) as scratch, scratch.transaction(write=True) as tx:
            tx.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")
            yield tx

    @contextmanager
    def copying(self, source: "SqliteFile", *, force: bool) -> Iterator[Connection]:
        """Like `creating`, but starting from a page-by-page copy of `source`."""
        with self._replacement(force=force) as scratch:
            with source.transaction(write=False) as tx:
                source.identify(tx)
            try:
                with closing(source._connect()) as old, closing(scratch._connect()) as new:
                    _copy_pages(old, new)
            except sqlite3.Error as error:
                raise ProjectError(self._explain(error) or str(error)) from error
            with scratch.transaction(write=True) as tx:
                yield tx

    @contextmanager
    def _replacement(self, *, force: bool) -> Iterator["SqliteFile"]:
        with whole_file(Path(self.location), force=force) as scratch:
            scratch.touch()
            yield SqliteFile(scratch, shown_as=self.location)
            # The journal of a crashed predecessor would be rolled back into the new file.
            Path(f"{self.path}-journal").unlink(missing_ok=True)

    def identify(self, tx: Connection) -> None:
        if tx.exec_driver_sql("PRAGMA application_id").scalar() != APPLICATION_ID:
            raise ProjectError(f"{self.location} is not an annotool project.")
        if tx.exec_driver_sql("SELECT 1 FROM sqlite_master WHERE type = 'trigger'").first():
            raise ProjectError(
                f"{self.location} holds SQL triggers, which annotool neither writes nor runs."
            )

    def damage(self, tx: Connection) -> list[str]:
        faults = tx.exec_driver_sql("PRAGMA integrity_check(10)").scalars().all()
        loose = {row[0] for row in tx.exec_driver_sql("PRAGMA foreign_key_check")}
        return [fault for fault in faults if fault != "ok"] + [
            f"Rows of the table {table!r} point at rows that are gone." for table in sorted(loose)
        ]

    def _connect(self) -> sqlite3.Connection:
        if not self.path.is_file():
            raise ProjectError(f"There is no project at {self.location}. Was it moved or renamed?")
        connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None)
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA trusted_schema = OFF")
        return connection

    def _begin(self, tx: Connection, *, write: bool) -> None:
        # The journal stays the default rollback one: a copy of an open WAL file loses commits.
        if write:
            tx.exec_driver_sql("PRAGMA synchronous = FULL")
            tx.exec_driver_sql("PRAGMA cache_size = -65536")
        tx.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    def _explain(self, error: BaseException) -> str | None:
        # The low byte is the primary result code.
        cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        return cause and f"{self.location} {cause}"


def _copy_pages(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    """Copy in short steps, between which others can save. Each such save starts the copy again."""
    # The finished file is synced once, by which time the source is no longer locked.
    new.execute("PRAGMA synchronous = OFF")
    steps = count(1)

    def watch(status: int, remaining: int, total: int) -> None:
        if next(steps) > _MOST_PASSES * (total // _PAGES_A_STEP + 1):
            raise TimeoutError

    try:
        old.backup(new, pages=_PAGES_A_STEP, progress=watch, sleep=0.005)
    except TimeoutError:
        # Saves come too fast for that, so they have to wait this once.
        old.execute("BEGIN")
        old.execute("PRAGMA schema_version")
        old.backup(new)
