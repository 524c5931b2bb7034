"""A project in one SQLite file."""

import sqlite3
from pathlib import Path

from sqlalchemy import Connection, NullPool, create_engine

from annotool.model.errors import ProjectError

APPLICATION_ID = int.from_bytes(b"anno")
BUSY_SECONDS = 10.0

_CAUSES = {
    sqlite3.SQLITE_BUSY: "is locked by another program. Try again in a moment",
    sqlite3.SQLITE_FULL: "cannot grow, as the disk is full. Free some space and try again",
    sqlite3.SQLITE_READONLY: "is read-only, or lies in a read-only folder",
    sqlite3.SQLITE_IOERR: "could not be read or written. Is its disk full or unplugged?",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check that you may write to it and to its folder",
    sqlite3.SQLITE_CORRUPT: "is damaged or cut short. `annotool restore` brings back a backup",
    sqlite3.SQLITE_NOTADB: "is not an annotool project",
}


class SqliteFile:
    """Every transaction opens the file afresh, so that it can be copied or moved at any time."""

    def __init__(self, path: Path) -> None:
        self.path: Path | None = path.absolute()
        self.location = str(path)
        self._file = path.absolute()
        self.engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)

    def _connect(self) -> sqlite3.Connection:
        if not self._file.is_file():
            raise ProjectError(f"There is no project at {self.location}. Was it moved or renamed?")
        connection = sqlite3.connect(
            f"{self._file.as_uri()}?mode=rw", uri=True, timeout=BUSY_SECONDS, isolation_level=None
        )
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA trusted_schema = OFF")
        return connection

    def begin(self, connection: Connection, *, write: bool) -> None:
        # The journal stays the default rollback one: a copy of an open WAL file loses commits.
        if write:
            connection.exec_driver_sql("PRAGMA synchronous = FULL")
            connection.exec_driver_sql("PRAGMA cache_size = -65536")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    def stamp(self, connection: Connection) -> None:
        connection.exec_driver_sql(f"PRAGMA application_id = {APPLICATION_ID}")

    def identify(self, connection: Connection) -> None:
        if connection.exec_driver_sql("PRAGMA application_id").scalar() != APPLICATION_ID:
            raise ProjectError(f"{self.location} is not an annotool project.")

    def explain(self, error: BaseException) -> str | None:
        cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        return cause and f"{self.location} {cause}{'' if cause.endswith('?') else '.'}"
