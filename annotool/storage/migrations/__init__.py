"""Bringing a project of an earlier format up to date, with Alembic."""

import os
import shutil
import sqlite3
import weakref
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, MetaData, delete, select

from annotool.model.errors import ProjectError
from annotool.storage.backend import Backend
from annotool.storage.backups import back_up, folder_of
from annotool.storage.copying import copy_rows
from annotool.storage.sqlite import SqliteFile
from annotool.storage.tables import format_version

SCRIPTS = Path(__file__).parent
BEFORE_UPGRADE = "before upgrade"


class UpgradedCopy(SqliteFile):
    """Stands in for a file of an earlier format that has to stay as it is. It is read-only."""

    def __init__(self, original: SqliteFile) -> None:
        super().__init__(original.path, shown_as=original.location)
        folder = mkdtemp(prefix="annotool-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self._copy = SqliteFile(Path(folder) / original.path.name, shown_as=original.location)
        self._copy.copy_from(original)
        with self._copy.transaction(write=True) as tx:
            run_migrations(tx)

    def _connect(self) -> sqlite3.Connection:
        connection = self._copy._connect()
        connection.execute("PRAGMA query_only = ON")
        return connection


def upgrade(backend: Backend, version: str, *, in_place: bool) -> Backend:
    """Back a project up, then migrate in one transaction. A newer format is refused.

    A file that cannot be written, or is not to be upgraded `in_place`, is read through a copy.
    """
    if version not in {script.revision for script in ScriptDirectory(SCRIPTS).walk_revisions()}:
        raise ProjectError(
            "newer_format",
            "{location} was saved by a newer annotool (format {version}). "
            "Upgrade annotool to open it.",
            location=backend.location,
            version=version,
        )
    if isinstance(backend, SqliteFile):
        if not in_place or not _is_writable(backend.path):
            return UpgradedCopy(backend)
        back_up(backend, folder_of(backend), BEFORE_UPGRADE)
    else:
        back_up(backend, folder_of(backend), BEFORE_UPGRADE, partial(_copy_as_it_is, version))
    with backend.transaction(write=True) as tx:
        run_migrations(tx)
    return backend


def _copy_as_it_is(version: str, server: Backend, file: SqliteFile) -> None:
    """Copy a project in its earlier format, which the annotool that wrote it can still open."""
    with server.transaction(write=False) as tx, file.creating() as into:
        run_migrations(into, version)
        tables = MetaData()
        tables.reflect(into)
        for table in tables.sorted_tables:
            if table.name != format_version.name:
                # A migration may have put a first row in.
                into.execute(delete(table))
                copy_rows(tx, select(table).order_by(*table.primary_key), into, table)


def _is_writable(path: Path) -> bool:
    # SQLite writes its journal beside the file.
    return os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)


def run_migrations(tx: Connection, version: str = "head") -> None:
    config = Config(attributes={"connection": tx})
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    command.upgrade(config, version)
