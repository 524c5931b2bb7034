"""The log of a project's writes, which tells its states apart without a clock.

Each write that changes anything adds an entry with a random uid. A copy shares the log up to the
moment of copying. So a project holds everything of an earlier state if it has that state's entry.
"""

import secrets
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, insert, inspect, select
from sqlalchemy.exc import OperationalError

from annotool.model.errors import ProjectError
from annotool.storage.backend import Backend
from annotool.storage.tables import project, write_log

_IS_LATEST = write_log.c.id == select(func.max(write_log.c.id)).scalar_subquery()
_LATEST = select(write_log).where(_IS_LATEST)
_KNOWN_AND_LATEST = select(write_log).where((write_log.c.id == bindparam("known")) | _IS_LATEST)
_INSERT = insert(write_log)


class Entry(NamedTuple):
    id: int
    uid: int


class Version(NamedTuple):
    """Which project a database holds, and in which state."""

    project_uid: str
    # None in format 0001, which had no log.
    entry: Entry | None


def append(tx: Connection, after: Entry | None) -> Entry:
    entry = Entry(after.id + 1 if after else 0, secrets.randbits(63))
    tx.execute(_INSERT, entry._asdict())
    return entry


def latest(tx: Connection) -> Entry | None:
    row = tx.execute(_LATEST).first()
    return Entry(*row) if row else None


def latest_since(tx: Connection, known: Entry) -> Entry | None:
    """The latest entry, or None if this log does not continue from `known`."""
    try:
        entries = [Entry(*row) for row in tx.execute(_KNOWN_AND_LATEST, {"known": known.id})]
    except OperationalError as error:
        # A file of format 0001 has taken the project's place.
        if "no such table" not in str(error.orig):
            raise
        return None
    return max(entries) if known in entries else None


def has_log(tx: Connection) -> bool:
    return inspect(tx).has_table(write_log.name)


def version_of(backend: Backend) -> Version | None:
    """Read without upgrading the project. None where it is missing or cannot be read."""
    try:
        with backend.transaction(write=False) as tx:
            backend.identify(tx)
            uid = tx.scalar(select(project.c.uid)) if inspect(tx).has_table(project.name) else None
            return Version(uid, latest(tx) if has_log(tx) else None) if uid else None
    except ProjectError:
        return None
