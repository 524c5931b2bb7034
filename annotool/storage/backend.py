"""What differs between the databases that can hold a project."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from annotool.model.errors import ProjectError

BUSY_SECONDS = 10


def damaged(location: str) -> ProjectError:
    return ProjectError(
        "project_damaged",
        "{location} is damaged or cut short. {action.restore} brings back a backup.",
        location=location,
    )


def bad_address() -> ProjectError:
    """It does not repeat the address, in which a password may stand anywhere."""
    return ProjectError(
        "bad_address",
        "The address must read postgresql://user@host:port/database, with any password after the "
        "user and a colon. In a password, write @ as %40 and / as %2F.",
    )


def for_the_lead() -> ProjectError:
    return ProjectError(
        "limited_login", "This login can only annotate. Everything else needs the lead's login."
    )


class Backend(ABC):
    engine: Engine
    # For messages and lists of recent projects: never with a password.
    location: str
    # What a project is called unless it is given a name.
    default_name: str
    # None for a project on a server.
    path: Path | None
    # Whether it is reached by one annotator's login. `identify` finds out.
    is_limited = False

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Connection]:
        """A write waits until it is the only one. The environment's faults become messages."""
        try:
            with self.engine.begin() as tx:
                self._begin(tx, write=write)
                yield tx
        except DBAPIError as error:
            if explained := self._explain(error):
                raise explained from error
            raise

    def close(self) -> None:
        self.engine.dispose()

    @abstractmethod
    def creating(
        self, *, force: bool = False, replace_project: bool = False
    ) -> AbstractContextManager[Connection]:
        """A transaction on an empty database, which appears here only once it is complete.

        The options are those of `files.refuse_existing`.
        """

    @abstractmethod
    def holds_project(self) -> bool:
        """Whether there is a project here, sound or not."""

    @abstractmethod
    def identity(self) -> Hashable:
        """Equal for two backends that reach the same existing database, under any names."""

    @abstractmethod
    def identify(self, tx: Connection) -> None:
        """Raise `ProjectError` unless the database is a project."""

    @abstractmethod
    def damage(self, tx: Connection) -> list[str]:
        """What the database itself finds wrong with its pages, indexes and links."""

    @abstractmethod
    def has_changes(self, tx: Connection) -> bool:
        """Whether this write transaction has changed any row so far."""

    @abstractmethod
    def follow_changes(self, tx: Connection) -> None:
        """Bring up to date what is kept beside the project, before this write is committed."""

    @abstractmethod
    def _begin(self, tx: Connection, *, write: bool) -> None: ...

    @abstractmethod
    def _explain(self, error: DBAPIError) -> ProjectError | None:
        """The cause, for the user, of a driver's error. None where the fault is ours."""
