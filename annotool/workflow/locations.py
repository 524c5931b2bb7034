"""Telling a project from a plain file, which should not have to load the database layer."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from annotool.model.defaults import PROJECT_SUFFIX
from annotool.model.errors import is_server_url

if TYPE_CHECKING:
    from annotool.storage.database import Database

_SQLITE_HEADER = b"SQLite format 3\0"


class OpenProject:
    """All that a use case needs of a `Project`, which in turn needs every use case."""

    def __init__(self, database: Database) -> None:
        self.database = database


def is_project(source: object) -> bool:
    """An open project, or where one lies."""
    return isinstance(source, OpenProject) or is_project_location(source)


@contextmanager
def using_database(source: Any) -> Iterator[Database]:
    """A location is opened, and closed after use. An open project stays open."""
    from annotool.storage.opening import open_database

    if isinstance(source, OpenProject):
        yield source.database
    else:
        with closing(open_database(source)) as database:
            yield database


def is_project_location(source: object) -> bool:
    if not isinstance(source, str | PathLike):
        return False
    path = Path(source)
    if is_server_url(source) or path.suffix.lower() == PROJECT_SUFFIX:
        return True
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
    except OSError:
        return False
