"""What differs between the databases that can hold a project."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from annotool.model.errors import ProjectError, is_server_url

APPLICATION_ID = int.from_bytes(b"anno")
BUSY_SECONDS = 10
DAMAGED = "is damaged or cut short. `annotool restore` brings back a backup."


class Backend(ABC):
    engine: Engine
    # For messages and lists of recent projects: never with a password.
    location: str
    # What a project is called unless it is given a name.
    default_name: str
    # None for a project on a server.
    path: Path | None

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Connection]:
        """A write waits until it is the only one. The environment's faults become messages."""
        try:
            with self.engine.begin() as tx:
                self._begin(tx, write=write)
                yield tx
        except DBAPIError as error:
            cause = self._explain(error.orig or error)
            if cause is None:
                raise
            raise ProjectError(cause) from error

    @abstractmethod
    def creating(self, *, force: bool) -> AbstractContextManager[Connection]:
        """A transaction on an empty database, which appears here only once it is complete."""

    @abstractmethod
    def identify(self, tx: Connection) -> None:
        """Raise `ProjectError` unless the database is a project."""

    @abstractmethod
    def damage(self, tx: Connection) -> list[str]:
        """What the database itself finds wrong with its pages, indexes and links."""

    @abstractmethod
    def _begin(self, tx: Connection, *, write: bool) -> None: ...

    @abstractmethod
    def _explain(self, error: BaseException) -> str | None:
        """The cause, for the user, of a driver's error. None where the fault is ours."""


def backend_at(location: str | Path) -> Backend:
    if is_server_url(location):
        from annotool.storage.postgres import PostgresServer

        return PostgresServer(str(location))
    from annotool.storage.sqlite import SqliteFile

    return SqliteFile(Path(location))
