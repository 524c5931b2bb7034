"""The backups of one project: whole project files, in a folder beside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from annotool.model.defaults import PROJECT_SUFFIX
from annotool.storage.backend import Backend
from annotool.storage.copying import copy_project

BY_HAND = "by hand"
BEFORE_RESTORE = "before restore"
LATEST_KEPT = 10
DAYS_KEPT = 14

_STAMP = "%Y-%m-%d-%H%M%S-%f"
_NAME = re.compile(r"(\d{4}-\d\d-\d\d-\d{6}-\d{6})-([a-z-]+)")


@dataclass(frozen=True)
class Backup:
    path: Path
    made_at: datetime
    reason: str


def folder_beside(project_file: Path) -> Path:
    return project_file.with_name(f"{project_file.name}.backups")


def backups_in(folder: Path) -> list[Backup]:
    """Newest first. Files that are not named as ours are no concern of ours."""
    return sorted(_found(folder), key=lambda backup: backup.made_at, reverse=True)


def _found(folder: Path) -> Iterator[Backup]:
    for path in folder.glob(f"*{PROJECT_SUFFIX}"):
        if match := _NAME.fullmatch(path.stem):
            made_at = datetime.strptime(match[1], _STAMP).replace(tzinfo=UTC)
            yield Backup(path, made_at, match[2].replace("-", " "))


def next_backup(folder: Path, reason: str) -> Backup:
    now = datetime.now(UTC)
    return Backup(
        folder / f"{now:{_STAMP}}-{reason.replace(' ', '-')}{PROJECT_SUFFIX}", now, reason
    )


def back_up(source: Backend, folder: Path, reason: str) -> Backup:
    """`reason` is a few lower-case words."""
    backup = next_backup(folder, reason)
    copy_project(source, backup.path)
    rotate(folder)
    return backup


def rotate(folder: Path) -> None:
    """Of the automatic backups, keep the latest few and the last one of each recent working day."""
    automatic = [b for b in backups_in(folder) if b.reason not in (BY_HAND, BEFORE_RESTORE)]
    last_of_day = {backup.made_at.date(): backup for backup in reversed(automatic)}
    kept = {*automatic[:LATEST_KEPT], *list(last_of_day.values())[-DAYS_KEPT:]}
    for backup in set(automatic) - kept:
        backup.path.unlink(missing_ok=True)
