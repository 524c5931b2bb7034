"""Backing a project up, checking it, and bringing a backup back."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from annotool.files import whole_file
from annotool.model.errors import OutputError, ProjectError
from annotool.model.progress import Progress, silent
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.content import local_time
from annotool.reports.result import Result
from annotool.storage import backups, items
from annotool.storage.backend import backend_at
from annotool.storage.backups import Backup
from annotool.storage.copying import copy_project
from annotool.storage.integrity import faults_of
from annotool.workflow.home import home_folder
from annotool.workflow.locations import is_project_location
from annotool.workflow.project import Project

ROUTINE_INTERVAL = timedelta(hours=1)


@dataclass(frozen=True)
class Copied(Result):
    action: str
    source: str
    target: str
    # Where the project that stood at `target` is now.
    kept: Path | None = None

    @property
    def title(self) -> str:
        return self.action

    @property
    def summary(self) -> str:
        kept = f" What stood there is kept as {self.kept}." if self.kept else ""
        return f"Copied {self.source} to {self.target}.{kept}"

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, lambda: [Paragraph(self.summary)])]

    def to_json(self) -> dict[str, Any]:
        return {"source": self.source, "target": self.target, "kept": self.kept and str(self.kept)}


@dataclass(frozen=True)
class BackupList(Result):
    folder: Path
    # Each one's path, time and reason, newest first.
    backups: Sequence[tuple[Path, datetime, str]]

    @property
    def title(self) -> str:
        return "Backups"

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, self._blocks)]

    def _blocks(self) -> list[Block]:
        if not self.backups:
            return [Paragraph(f"There is no backup in {self.folder}.")]
        rows = [
            (local_time(made_at.timestamp()), reason, path.name)
            for path, made_at, reason in self.backups
        ]
        return [Table(f"In {self.folder}", ("Made", "Why", "File"), rows)]

    def to_json(self) -> dict[str, Any]:
        return {
            "backups": [
                {"path": str(path), "made_at": made_at.isoformat(), "reason": reason}
                for path, made_at, reason in self.backups
            ]
        }


@dataclass(frozen=True)
class CheckResult(Result):
    location: str
    faults: Sequence[str]

    @property
    def title(self) -> str:
        return "Check"

    @property
    def summary(self) -> str:
        if not self.faults:
            return f"{self.location} is sound."
        advice = "`annotool restore` brings back a backup, and keeps this file too."
        return "\n".join([f"{self.location} is damaged:", *self.faults, advice])

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, lambda: [*map(Paragraph, self.summary.splitlines())])]

    def to_json(self) -> dict[str, Any]:
        return {"sound": not self.faults, "faults": list(self.faults)}


class Safety:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._backend = project.database.backend
        self.folder = _backup_folder(self._backend.path or project.location)

    def backup(self, path: str | Path | None = None, *, force: bool = False) -> Copied:
        """Copy the project to `path`, or among its backups, where it is never rotated away."""
        if path is not None:
            return self.copy(path, force=force)
        made = backups.back_up(self._backend, self.folder, backups.BY_HAND)
        return Copied("Backup", self._project.location, str(made.path))

    def copy(self, location: str | Path, *, force: bool = False) -> Copied:
        """Copy the whole project to a file, or to an empty PostgreSQL database."""
        copy_project(self._backend, location, force=force)
        return Copied("Copy", self._project.location, backend_at(location).location)

    def before(self, step: str) -> None:
        """Back up ahead of a step that changes much. An empty project has nothing to lose."""
        with self._project.database.read() as tx:
            empty = not items.count(tx)
        if not empty:
            backups.back_up(self._backend, self.folder, f"before {step}")

    def routine(self) -> None:
        """Back a project file up, if it changed since its last backup and that is an hour old.

        A server's routine backups are its keeper's job: they must not land on every desk.
        """
        path, latest = self._backend.path, backups.backups_in(self.folder)[:1]
        if path is None or not path.exists():
            return
        changed_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        due = min(changed_at, datetime.now(UTC) - ROUTINE_INTERVAL)
        if not latest or latest[0].made_at < due:
            backups.back_up(self._backend, self.folder, "routine")

    def backups(self) -> BackupList:
        return list_backups(self._backend.path or self._project.location)

    def check(self, progress: Progress = silent) -> CheckResult:
        progress("Checking the project")
        return CheckResult(self._project.location, faults_of(self._project.database))


def list_backups(location: str | Path) -> BackupList:
    """Works where the project itself is damaged or gone."""
    folder = _backup_folder(location)
    found = [(entry.path, entry.made_at, entry.reason) for entry in backups.backups_in(folder)]
    return BackupList(folder, found)


def restore(
    location: str | Path, backup: str | Path | None = None, *, force: bool = False
) -> Copied:
    """Put a backup, by default the latest, in the project's place. What is there is kept too."""
    target, folder = backend_at(location), _backup_folder(location)
    with Project.open(backup or _latest(folder).path) as source:
        if faults := faults_of(source.database):
            raise ProjectError(f"{source.location} is itself damaged: {faults[0]}")
        occupied = target.path is None or target.path.exists()
        if occupied and not is_project_location(location):
            raise OutputError(f"{location} is not a project, so no backup can take its place.")
        if occupied and not force:
            raise OutputError(
                f"Add --force to put {source.location} in place of {target.location}. "
                "The present project is then kept among the backups."
            )
        kept = _set_aside(location, folder) if occupied else None
        copy_project(source.database.backend, location, force=True)
    return Copied("Restored", source.location, target.location, kept)


def _backup_folder(location: str | Path) -> Path:
    backend = backend_at(location)
    if backend.path:
        return backups.folder_beside(backend.path)
    name = "".join(c if c.isalnum() else "-" for c in backend.location.partition("://")[2])
    return home_folder() / "backups" / name


def _latest(folder: Path) -> Backup:
    # What a restore set aside is the very state that someone wanted to be rid of.
    for backup in backups.backups_in(folder):
        if backup.reason != backups.BEFORE_RESTORE:
            return backup
    raise ProjectError(f"There is no backup in {folder}. Name the file to restore.")


def _set_aside(location: str | Path, folder: Path) -> Path | None:
    kept = backups.next_backup(folder, backups.BEFORE_RESTORE).path
    try:
        with Project.open(location) as present:
            copy_project(present.database.backend, kept)
    except ProjectError:
        path = backend_at(location).path
        if path is None:
            return None
        # Even a damaged file may hold answers that no backup has.
        with whole_file(kept) as scratch:
            shutil.copyfile(path, scratch)
    return kept
