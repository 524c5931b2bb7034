"""Finding an annotator's earlier packages, so that answers not yet sent reach the new one."""

import json
from contextlib import closing, suppress
from pathlib import Path

from annotool.files import write_whole
from annotool.model.errors import AnnotoolError
from annotool.storage import backups
from annotool.storage.database import Database
from annotool.storage.merging import held_by, merge_changeset, read_changeset
from annotool.storage.opening import open_database


class OtherPackages:
    """The packages of one project that one annotator has worked in on this computer.

    `record` lists their paths, and those of their last backups: a new package may be saved over
    an old one.
    """

    def __init__(self, database: Database, record: Path) -> None:
        self._database, self._record = database, record
        self._own = database.backend.path if database.package_for else None
        if self._own:
            self._note(self._own)

    def keep_copy(self) -> None:
        """Back this package up beside itself, unless its latest backup is up to date."""
        if self._own is None:
            return
        backend, folder = self._database.backend, backups.folder_beside(self._own)
        latest = next(iter(backups.backups_in(folder)), None)
        if latest is None or not backups.is_up_to_date(latest, backend):
            latest = backups.back_up(backend, folder, backups.ROUTINE)
        self._note(latest.path)

    def with_more_answers(self) -> tuple[list[Path], int]:
        """The files that have answers which this package lacks, and how many that makes."""
        if self._own is None:
            return [], 0
        held, changesets = held_by(self._database), {}
        for path in self._paths():
            if path == self._own.absolute():
                continue
            # It may be gone, or on a drive that is not there now.
            with suppress(AnnotoolError), closing(open_database(path, in_place=False)) as other:
                owner = (other.uid, other.package_for)
                if owner == (self._database.uid, self._database.package_for):
                    changesets[path] = read_changeset(other, held)
        found, count = [], 0
        if news := {path: each for path, each in changesets.items() if each.has_news}:
            with self._database.rehearse() as tx:
                for path, changeset in news.items():
                    merged = merge_changeset(tx, changeset)
                    count += merged.new + merged.changed
                    found += [path] if merged.new + merged.changed else []
        return found, count

    def _paths(self) -> list[Path]:
        """The latest first."""
        with suppress(OSError, ValueError):
            return [Path(path) for path in json.loads(self._record.read_bytes())]
        return []

    def _note(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *filter(Path.exists, self._paths())])
        with suppress(AnnotoolError):
            write_whole(self._record, json.dumps([*map(str, paths)]), force=True)
