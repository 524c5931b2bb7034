"""Telling a project from a plain file, without loading the database layer."""

from os import PathLike
from pathlib import Path

from annotool.model.addresses import is_server_url
from annotool.model.defaults import PROJECT_SUFFIX

_SQLITE_HEADER = b"SQLite format 3\0"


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
