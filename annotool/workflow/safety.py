"""Backing a project up, copying it, checking it, and bringing a backup back."""

import shutil
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from annotool.files import copy_permissions, rescue_folder, whole_file
from annotool.model.errors import OutputError, ProjectError
from annotool.model.messages import Message, Notice
from annotool.model.progress import Progress, silent
from annotool.model.serialising import json_keys
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.content import local_time
from annotool.reports.result import Result
from annotool.storage import backups, items, journal, media, write_log
from annotool.storage.backend import Backend
from annotool.storage.backups import Backup
from annotool.storage.copying import copy_project
from annotool.storage.database import Database
from annotool.storage.integrity import faults_of, invalid_values
from annotool.storage.opening import backend_at, open_database

ROUTINE_INTERVAL = timedelta(hours=1)

# Why a project file cannot be copied page by page, other than for the moment.
_UNREADABLE = ("project_damaged", "not_a_project", "project_has_triggers")


@json_keys("source", "target", "kept", "notices")
@dataclass(frozen=True)
class Copied(Result):
    action: str
    source: str
    target: str
    # Where the project that stood at `target` is now.
    kept: Path | None = None
    notices: Sequence[Notice] = ()

    @property
    def title(self) -> str:
        return self.action

    @property
    def summary(self) -> str:
        kept = f" What stood there is kept as {self.kept}." if self.kept else ""
        return f"Copied {self.source} to {self.target}.{kept}"

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, [Paragraph(self.summary)])]


@json_keys("backups")
@dataclass(frozen=True)
class BackupList(Result):
    folder: Path
    # Newest first.
    backups: Sequence[Backup]
    # Those that were made of another project, which had this one's name or place.
    foreign: Sequence[Backup]

    @property
    def title(self) -> str:
        return "Backups"

    def why(self, backup: Backup) -> str:
        reason = Message("backup_reason", backup.reason)
        foreign = Message("foreign_backup", "{reason} (another project)", reason=reason)
        return str(foreign if backup in self.foreign else reason)

    def sections(self) -> Sequence[Section]:
        rows = [(local_time(b.made_at.timestamp()), self.why(b), b.path.name) for b in self.backups]
        block: Block = Table(f"In {self.folder}", ("Made", "Why", "File"), rows)
        if not rows:
            block = Paragraph(f"There is no backup in {self.folder}.")
        return [Section(self.title, [block])]

    def latest(self) -> Backup:
        """The backup that `restore` takes by default."""
        for backup in self.backups:
            # What a restore set aside is the very state that someone wanted to be rid of.
            if backup.reason != backups.BEFORE_RESTORE and backup not in self.foreign:
                return backup
        if self.foreign:
            raise ProjectError(
                "backups_of_another_project",
                "The backups in {folder} are of another project. To restore one all the same, "
                "name its file.",
                folder=self.folder,
            )
        raise ProjectError(
            "no_backup",
            "There is no backup in {folder}. Name the file to restore.",
            folder=self.folder,
        )


@json_keys("sound", "faults")
@dataclass(frozen=True)
class CheckResult(Result):
    location: str
    # Harm to the file, which only a backup undoes.
    damage: Sequence[str]
    # Answers and decisions that do not fit their task or their text.
    invalid: Sequence[str]

    @property
    def faults(self) -> list[str]:
        return [*self.damage, *self.invalid]

    @property
    def sound(self) -> bool:
        return not self.faults

    @property
    def title(self) -> str:
        return "Check"

    @property
    def summary(self) -> str:
        if self.damage:
            advice = Message(
                "restore_advice", "{action.restore} brings back a backup, and keeps this file too."
            )
            heading = Message("damaged", "{location} is damaged:", location=self.location)
            return "\n".join([str(heading), *self.damage, str(advice)])
        if self.invalid:
            heading = Message(
                "invalid", "{location} holds values that are not valid:", location=self.location
            )
            advice = Message("answer_again", "Answer or decide those items again.")
            return "\n".join([str(heading), *self.invalid, str(advice)])
        return str(Message("sound", "{location} is sound.", location=self.location))

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, [*map(Paragraph, self.summary.splitlines())])]


class Safety:
    """Back up, copy and check a project."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._backend = database.backend
        self.folder = backups.folder_of(self._backend)

    def backup(self, path: str | Path | None = None, *, force: bool = False) -> Copied:
        """Write a consistent copy of the project, even while people label.

        Args:
            path: Where to write. By default among the project's backups, where it is kept for good.
            force: Replace a file at `path`. Of projects, only an earlier copy of this one is
                replaced, and only if nothing was saved in it since.
        """
        source = self._backend
        if path is None:
            made = backups.back_up(source, self.folder, backups.BY_HAND)
            return Copied("Backup", source.location, str(made.path))
        with closing(backend_at(path)) as target:
            outdated = _holds_other_project(source, target) and self._continues(target)
            if outdated and not force:
                raise OutputError(
                    "file_exists",
                    "{path} is an earlier copy. Replace it with {option.force:True}.",
                    path=target.location,
                )
            copy_project(source, target, force=force, replace_project=outdated)
        return Copied("Copy", source.location, target.location)

    def copy(self, location: str | Path, *, force: bool = False) -> Copied:
        """Copy the whole project to a file or to a PostgreSQL database.

        Args:
            location: A path, or a `postgresql://` URL.
            force: Replace what is there. A project is first kept among its own backups.
        """
        with closing(backend_at(location)) as target:
            kept = _replace(self._backend, target, "before copy", force=force)
        return Copied("Copy", self._backend.location, target.location, kept)

    def before(self, step: str) -> None:
        """Back up ahead of a step that changes much, named in a few lower-case words.

        :meta private:
        """
        with self._database.read() as tx:
            if not items.count(tx):
                return
        reason, latest = f"before {step}", self._latest()
        # Steps that change nothing must not push older backups out.
        if not (latest and latest.reason == reason and self._is_up_to_date(latest)):
            backups.back_up(self._backend, self.folder, reason)

    def routine(self) -> None:
        """Back a project file up, if it changed since its last backup and that is an hour old.

        A server's routine backups are its keeper's job: they must not land on every desk.

        :meta private:
        """
        path, latest = self._backend.path, self._latest()
        if path is None or not path.exists():
            return
        # A backup from the future shows that the clock was wrong, and so has no known age.
        if latest and timedelta() <= datetime.now(UTC) - latest.made_at < ROUTINE_INTERVAL:
            return
        if not (latest and self._is_up_to_date(latest)):
            backups.back_up(self._backend, self.folder, backups.ROUTINE)

    def confirm_saved(self) -> None:
        """Make sure that the file still holds the answers given at this session's desks.

        If it was replaced, they are written back, and `ProjectError` says so. Each save does the
        same, so call this only after the last one.
        """
        journal.recover(self._database, rescue_folder())

    def backups(self) -> BackupList:
        """List the project's backups, newest first."""
        return _backups_of(self._backend)

    def check(self, progress: Progress = silent) -> CheckResult:
        """Verify the file, the frozen versions, and each current value against its task and text.

        Args:
            progress: Told of each stage.
        """
        self._database.refuse_login()
        progress("Checking the project")
        damage = faults_of(self._database) or media.faults_of(self._database, progress)
        invalid = [] if damage else invalid_values(self._database, progress)
        return CheckResult(self._backend.location, damage, invalid)

    def _latest(self) -> Backup | None:
        return next(iter(backups.backups_in(self.folder)), None)

    def _is_up_to_date(self, backup: Backup) -> bool:
        return backups.is_up_to_date(backup, self._backend)

    def _continues(self, copy: Backend) -> bool:
        """Whether the project has been in the very state that `copy` is in."""
        version = write_log.version_of(copy)
        with self._database.read() as tx:
            return bool(version and version.entry and write_log.latest_since(tx, version.entry))


def list_backups(location: str | Path) -> BackupList:
    """List a project's backups, also where the project itself is damaged or gone."""
    with closing(backend_at(location)) as backend:
        return _backups_of(backend)


def restore(
    location: str | Path, backup: str | Path | None = None, *, force: bool = False
) -> Copied:
    """Put a backup in a project's place. What is there is kept among the backups.

    Args:
        location: The project's path or URL. The project may be damaged or gone.
        backup: The file to restore. By default, the project's latest backup.
        force: Needed if there is a project at `location`.
    """
    with closing(backend_at(location)) as target:
        if target.path and target.path.exists() and not target.holds_project():
            raise OutputError(
                "not_a_project",
                "{location} is not a project, so no backup can take its place.",
                location=target.location,
            )
        present = write_log.version_of(target)
        chosen = backup or _backups_of(target).latest().path
        with closing(open_database(chosen, in_place=False)) as source:
            name = source.backend.location
            if faults := faults_of(source):
                raise ProjectError(
                    "backup_damaged",
                    "{name} is itself damaged: {fault}",
                    name=name,
                    fault=faults[0],
                )
            kept = _replace(source.backend, target, backups.BEFORE_RESTORE, force=force)
    notices = []
    if present and present.project_uid != source.uid:
        notices.append(
            Notice(
                "another_project",
                "{name} holds another project than the one that it replaced.",
                name=name,
            )
        )
    return Copied("Restored", name, target.location, kept, notices)


def set_aside(location: str | Path, reason: str) -> Path:
    """Keep a project that is about to be replaced among its backups, or raise."""
    with closing(backend_at(location)) as target:
        return _set_aside(target, reason)


def _set_aside(target: Backend, reason: str) -> Path:
    folder = backups.folder_of(target)
    if target.path is None:
        # Tables are copied as today's format has them, so an older project is upgraded first.
        return backups.back_up(Database(target).backend, folder, reason).path
    try:
        return backups.back_up(target, folder, reason).path
    except ProjectError as error:
        if error.code not in _UNREADABLE:
            raise
    # Even a damaged file may hold answers that no backup has.
    kept = backups.next_backup(folder, reason).path
    with whole_file(kept) as scratch:
        shutil.copyfile(target.path, scratch)
        copy_permissions(target.path, scratch)
    return kept


def _replace(source: Backend, target: Backend, reason: str, *, force: bool) -> Path | None:
    """Copy `source` to `target`, and return the backup of any project that stood there."""
    occupied = _holds_other_project(source, target)
    if occupied and not force:
        raise OutputError(
            "project_exists",
            "{target} already holds a project. Give {option.force:True} to put {source} in its "
            "place. The present project is then kept among the backups.",
            source=source.location,
            target=target.location,
        )
    kept = _set_aside(target, reason) if occupied else None
    copy_project(source, target, force=force, replace_project=occupied)
    return kept


def _holds_other_project(source: Backend, target: Backend) -> bool:
    """Whether `target` holds a project. Raises if it is `source` itself, under any name."""
    if not target.holds_project():
        return False
    if source.holds_project() and source.identity() == target.identity():
        raise ProjectError(
            "copy_onto_itself", "{location} cannot be copied onto itself.", location=source.location
        )
    return True


def _backups_of(backend: Backend) -> BackupList:
    folder = backups.folder_of(backend)
    found, present = backups.backups_in(folder), write_log.version_of(backend)
    foreign = [
        backup
        for backup in found
        if present and backups.project_uid(backup) not in (present.project_uid, None)
    ]
    return BackupList(folder, found, foreign)
