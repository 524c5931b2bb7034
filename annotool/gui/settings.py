"""What the window remembers between launches. Nothing here belongs to a project's data."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from annotool.files import home_folder, write_whole
from annotool.model.errors import OutputError

_MAX_RECENT = 8


def recall(name: str, default: Any = None) -> Any:
    return _read().get(name, default)


def remember(name: str, value: Any) -> None:
    """`value` is JSON data. A home folder that cannot be written must not stop the work."""
    known = _read()
    if known.get(name) != value:
        with suppress(OutputError):
            write_whole(_path(), json.dumps({**known, name: value}, indent=1), force=True)


def recall_for(project: str, name: str, default: Any = None) -> Any:
    """What was remembered for the project at that location."""
    return recall(f"project {project}", {}).get(name, default)


def remember_for(project: str, name: str, value: Any) -> None:
    remember(f"project {project}", {**recall(f"project {project}", {}), name: value})


def _read() -> dict[str, Any]:
    try:
        return dict(json.loads(_path().read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}


def _path() -> Path:
    return home_folder() / "window.json"


class Recent(NamedTuple):
    name: str
    location: str


def recent_projects() -> list[Recent]:
    return [Recent(*entry) for entry in recall("recent", [])]


def note_opened(project: Recent) -> None:
    remember("recent", [project, *_without(project.location)][:_MAX_RECENT])


def forget(location: str) -> None:
    remember("recent", _without(location))


def _without(location: str) -> list[Recent]:
    return [entry for entry in recent_projects() if entry.location != location]
