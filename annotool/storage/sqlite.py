"""A project in one SQLite file."""

import sqlite3
from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from annotool.files import APPLICATION_ID, copy_permissions, holds_project, whole_file
from annotool.model.errors import ProjectError
from annotool.model.messages import translatable
from annotool.storage.backend import BUSY_SECONDS, Backend, damaged

COPY_STEP_PAGES = 500
MAX_COPY_PASSES = 4

_APPLICATION_ID = int.from_bytes(APPLICATION_ID)

# By SQLite's result code: our own code, and the message.
_ERRORS = {
    sqlite3.SQLITE_BUSY: (
        "project_locked",
        translatable("{location} is locked by another program. Try again in a moment."),
    ),
    sqlite3.SQLITE_FULL: (
        "disk_full",
        translatable("{location} cannot grow, as the disk is full. Free some space and try again."),
    ),
    sqlite3.SQLITE_READONLY: (
        "project_read_only",
        translatable("{location} is read-only, or lies in a read-only folder."),
    ),
    sqlite3.SQLITE_IOERR: (
        "disk_error",
        translatable("{location} could not be read or written. Is its disk full or unplugged?"),
    ),
    sqlite3.SQLITE_CANTOPEN: (
        "project_inaccessible",
        translatable(
            "{location} cannot be opened. Check that you may write to it and to its folder."
        ),
    ),
    sqlite3.SQLITE_NOTADB: (
        "not_a_project",
        translatable("{location} is not an annotool project."),
    ),
}


class SqliteFile(Backend):
    """Every transaction opens the file afresh, so that nothing holds it between saves."""

    path: Path

    def __init__(self, path: Path, shown_as: str | None = None) -> None:
        self.path = path.absolute()
        self.location = shown_as or str(path)
        self.default_name = path.stem
        self.engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)
        self._given_path = path

    @contextmanager
    def creating(
        self, *, force: bool = False, replace_project: bool = False
    ) -> Iterator[Connection]:
        with (
            self._replacement(force, replace_project) as scratch,
            scratch.transaction(write=True) as tx,
        ):
            tx.exec_driver_sql(f"PRAGMA application_id = {_APPLICATION_ID}")
            yield tx

    def copy_from(
        self, source: "SqliteFile", *, force: bool = False, replace_project: bool = False
    ) -> None:
        """Become a copy of `source` at one moment, through SQLite's backup API."""
        with source.transaction(write=False) as tx:
            source.identify(tx)
        with self._replacement(force, replace_project) as scratch:
            try:
                with closing(source._connect()) as old, closing(scratch._connect()) as new:
                    _copy_pages(old, new)
            except sqlite3.Error as error:
                of_source = _result_code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CORRUPT)
                if explained := (source if of_source else self)._error(_result_code(error)):
                    raise explained from error
                raise
            copy_permissions(source.path, scratch.path)

    @contextmanager
    def _replacement(self, force: bool, replace_project: bool) -> Iterator["SqliteFile"]:
        with whole_file(self._given_path, force=force, replace_project=replace_project) as scratch:
            scratch.touch()
            yield SqliteFile(scratch, shown_as=self.location)
            # The journal of a crashed predecessor would be rolled back into the new file.
            Path(f"{self.path.resolve()}-journal").unlink(missing_ok=True)

    def holds_project(self) -> bool:
        try:
            return holds_project(self.path)
        except OSError as error:
            raise ProjectError(*_ERRORS[sqlite3.SQLITE_CANTOPEN], location=self.location) from error

    def identity(self) -> Hashable:
        status = self.path.stat()
        return status.st_dev, status.st_ino

    def identify(self, tx: Connection) -> None:
        if tx.exec_driver_sql("PRAGMA application_id").scalar() != _APPLICATION_ID:
            raise ProjectError(*_ERRORS[sqlite3.SQLITE_NOTADB], location=self.location)
        if tx.exec_driver_sql("SELECT 1 FROM sqlite_master WHERE type = 'trigger'").first():
            raise ProjectError(
                "project_has_triggers",
                "{location} holds SQL triggers, which annotool neither writes nor runs.",
                location=self.location,
            )

    def damage(self, tx: Connection) -> list[str]:
        faults = tx.exec_driver_sql("PRAGMA integrity_check(10)").scalars().all()
        loose = {row[0] for row in tx.exec_driver_sql("PRAGMA foreign_key_check")}
        return [fault for fault in faults if fault != "ok"] + [
            f"Rows of the table {table!r} point at rows that are gone." for table in sorted(loose)
        ]

    def has_changes(self, tx: Connection) -> bool:
        return bool(tx.exec_driver_sql("SELECT total_changes()").scalar())

    def follow_changes(self, tx: Connection) -> None:
        """A file holds nothing but the project."""

    def _connect(self) -> sqlite3.Connection:
        if not self.path.is_file():
            raise ProjectError(
                "project_missing",
                "There is no project at {location}. Was it moved or renamed?",
                location=self.location,
            )
        connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None)
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA trusted_schema = OFF")
        return connection

    def _begin(self, tx: Connection, *, write: bool) -> None:
        # The journal stays the default rollback one: a copy of an open WAL file loses commits.
        if write:
            # A commit is the journal's deletion, which only EXTRA syncs. macOS needs fullfsync.
            tx.exec_driver_sql("PRAGMA synchronous = EXTRA")
            tx.exec_driver_sql("PRAGMA fullfsync = ON")
            tx.exec_driver_sql("PRAGMA cache_size = -65536")
            # Or each statement that adds many rows copies the pages of its indexes to a file.
            tx.exec_driver_sql("PRAGMA temp_store = MEMORY")
        tx.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    def _explain(self, error: DBAPIError) -> ProjectError | None:
        return self._error(_result_code(error.orig))

    def _error(self, result_code: int) -> ProjectError | None:
        if result_code == sqlite3.SQLITE_CORRUPT:
            return damaged(self.location)
        if result_code in _ERRORS:
            return ProjectError(*_ERRORS[result_code], location=self.location)
        return None


def _result_code(error: BaseException | None) -> int:
    """The primary result code, which is the low byte of the extended one."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _copy_pages(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    """Copy in short steps, between which others can save. Each such save starts the copy again."""
    # The finished file is synced once, by which time the source is no longer locked.
    new.execute("PRAGMA synchronous = OFF")
    steps = count(1)

    def watch(status: int, remaining: int, total: int) -> None:
        if next(steps) > MAX_COPY_PASSES * (total // COPY_STEP_PAGES + 1):
            raise TimeoutError

    try:
        old.backup(new, pages=COPY_STEP_PAGES, progress=watch, sleep=0.005)
    except TimeoutError:
        # Saves come too fast for that, so they have to wait this once.
        old.execute("BEGIN")
        old.execute("PRAGMA schema_version")
        old.backup(new)
