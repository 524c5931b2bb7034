"""Bringing a project of an earlier format up to date, with Alembic."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from annotool.model.errors import ProjectError
from annotool.storage.backend import Backend
from annotool.storage.backups import back_up, folder_beside

SCRIPTS = Path(__file__).parent


def upgrade(backend: Backend, version: str) -> None:
    """Back a project file up, then migrate in one transaction. A newer format is refused."""
    if version not in {script.revision for script in ScriptDirectory(SCRIPTS).walk_revisions()}:
        raise ProjectError(
            f"{backend.location} was saved by a newer annotool (format {version}). "
            "Upgrade annotool to open it."
        )
    if backend.path:
        back_up(backend, folder_beside(backend.path), "before upgrade")
    with backend.transaction(write=True) as tx:
        run_migrations(tx)


def run_migrations(tx: Connection) -> None:
    config = Config(attributes={"connection": tx})
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    command.upgrade(config, "head")
