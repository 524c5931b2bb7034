"""The projects opened lately. A server's is listed by its address, never with a password."""

from typing import NamedTuple

from annotool.gui import settings

_MOST = 8


class Recent(NamedTuple):
    name: str
    location: str


def recent_projects() -> list[Recent]:
    return [Recent(*entry) for entry in settings.recall("recent", [])]


def note_opened(project: Recent) -> None:
    settings.remember("recent", [project, *_without(project.location)][:_MOST])


def forget(location: str) -> None:
    settings.remember("recent", _without(location))


def _without(location: str) -> list[Recent]:
    return [entry for entry in recent_projects() if entry.location != location]
