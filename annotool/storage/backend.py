"""What differs between the databases that can hold a project."""

from pathlib import Path
from typing import Protocol

from sqlalchemy import Connection, Engine


class Backend(Protocol):
    engine: Engine
    # For messages and lists of recent projects: never with a password.
    location: str
    # None for a project on a server.
    path: Path | None

    def begin(self, connection: Connection, *, write: bool) -> None:
        """Start a transaction. A write waits until it is the only one."""

    def identify(self, connection: Connection) -> None:
        """Raise `ProjectError` unless the database is a project."""

    def explain(self, error: BaseException) -> str | None:
        """The cause, for the user, of a driver error. None where the fault is ours."""
