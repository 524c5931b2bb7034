"""Telling a project from a plain file, which should not have to load the database layer."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from annotool.model.addresses import is_server_url
from annotool.model.defaults import PROJECT_SUFFIX

if TYPE_CHECKING:
    from annotool.workflow.project import Project

_SQLITE_HEADER = b"SQLite format 3\0"


def is_project(source: object) -> bool:
    """An open project, or where one lies. The class is known by name, to spare its import."""
    return type(source).__name__ == "Project" or is_project_location(source)


def using_project(source: Any) -> AbstractContextManager[Project]:
    """A location is opened, and closed after use. An open project stays open."""
    from annotool.workflow.project import Project

    return nullcontext(source) if isinstance(source, Project) else Project.open(source)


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
