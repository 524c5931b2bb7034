"""The backups of one project: whole project files in one folder, numbered as they are made."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple

from annotool.files import copy_permissions, home_folder
from annotool.model.defaults import PROJECT_SUFFIX
from annotool.model.messages import translatable
from annotool.storage.backend import Backend
from annotool.storage.copying import copy_project
from annotool.storage.sqlite import SqliteFile
from annotool.storage.write_log import version_of

BY_HAND = translatable("by hand")
ROUTINE = translatable("routine")
BEFORE_RESTORE = translatable("before restore")
# Imports and merges are frequent, and keep the answers that they replace in the history.
# A backup made for any other reason is never deleted.
ROTATED = (ROUTINE, translatable("before import"), translatable("before merge"))
LATEST_KEPT = 10
DAYS_KEPT = 14

_STAMP = "%Y-%m-%d-%H%M%S-%f"
# Version 0.1 gave its backups no number.
_NAME = re.compile(r"(?:(\d+)-)?(\d{4}-\d\d-\d\d-\d{6}-\d{6})-([a-z-]+)")


class Backup(NamedTuple):
    path: Path
    made_at: datetime
    reason: str


def folder_beside(project_file: Path) -> Path:
    return project_file.with_name(f"{project_file.name}.backups")


def folder_of(backend: Backend) -> Path:
    """Beside a file. A server's backups are kept on this computer."""
    if backend.path:
        return folder_beside(backend.path)
    name = "".join(c if c.isalnum() else "-" for c in backend.location.partition("://")[2])
    return home_folder() / "backups" / name


def backups_in(folder: Path) -> list[Backup]:
    """Newest first, whatever the clock said. Files with other names are ignored."""
    return [backup for *_, backup in sorted(_numbered(folder), reverse=True)]


def _numbered(folder: Path) -> Iterator[tuple[int, datetime, Backup]]:
    for path in folder.glob(f"*{PROJECT_SUFFIX}"):
        if match := _NAME.fullmatch(path.stem):
            made_at = datetime.strptime(match[2], _STAMP).replace(tzinfo=UTC)
            yield int(match[1] or 0), made_at, Backup(path, made_at, match[3].replace("-", " "))


def next_backup(folder: Path, reason: str) -> Backup:
    number = max((number for number, *_ in _numbered(folder)), default=0) + 1
    now = datetime.now(UTC)
    name = f"{number:04}-{now:{_STAMP}}-{'-'.join(re.findall('[a-z]+', reason))}{PROJECT_SUFFIX}"
    return Backup(folder / name, now, reason)


def back_up(
    source: Backend,
    folder: Path,
    reason: str,
    copy: Callable[[Backend, SqliteFile], None] = copy_project,
) -> Backup:
    """Copy a project into its folder of backups. `reason` is a few lower-case words."""
    backup = next_backup(folder, reason)
    copy(source, SqliteFile(backup.path))
    if source.path is None:
        # The server lets in only those who have a login.
        backup.path.chmod(0o600)
    copy_permissions(backup.path, folder)
    rotate(folder)
    return backup


def is_up_to_date(backup: Backup, source: Backend) -> bool:
    """Whether nothing was written to the project since this backup."""
    version = version_of(source)
    return bool(version and version.entry) and version == version_of(SqliteFile(backup.path))


def rotate(folder: Path) -> None:
    """Keep the latest few backups of each `ROTATED` reason, and the last of each recent day."""
    rotated = [backup for backup in backups_in(folder) if backup.reason in ROTATED]
    newer: Counter[str] = Counter()
    days: set[date] = set()
    for backup in rotated:
        day = backup.made_at.date()
        kept = newer[backup.reason] < LATEST_KEPT or (day not in days and len(days) < DAYS_KEPT)
        newer[backup.reason] += 1
        days.add(day)
        # The folder may also hold the backups of an earlier project of the same file name.
        if not kept and project_uid(backup) == project_uid(rotated[0]):
            with suppress(OSError):
                backup.path.unlink()


def project_uid(backup: Backup) -> str | None:
    version = version_of(SqliteFile(backup.path))
    return version.project_uid if version else None
