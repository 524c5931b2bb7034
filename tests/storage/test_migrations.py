import shutil

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from annotool import Project
from annotool.storage import database, migrations
from annotool.storage.opening import backend_at
from annotool.storage.tables import format_version, metadata
from tests.projects import answers_of, rows_of, store, task_of

NEXT_FORMAT = """
import sqlalchemy as sa
from alembic import op

revision = "next"
down_revision = "{previous}"

def upgrade():
    op.add_column("item", sa.Column("later", sa.Text()))
    {then}
"""
ROWS = {("a", "A", "x")}


def test_the_migrations_build_the_same_schema_as_the_tables(location):
    with backend_at(location).creating(force=False) as tx:
        migrations.run_migrations(tx)
        context = MigrationContext.configure(tx, opts={"version_table": format_version.name})
        assert compare_metadata(context, metadata) == []
        assert tx.scalar(select(format_version)) == database.FORMAT_VERSION


@pytest.fixture
def next_release(project, tmp_path, monkeypatch):
    """Fill the project, then play an annotool whose format has one more migration."""
    store(project, answers_of(task_of(labels="x"), list(ROWS)))

    def release(then=""):
        scripts = shutil.copytree(migrations.SCRIPTS, tmp_path / "migrations")
        script = NEXT_FORMAT.format(previous=database.FORMAT_VERSION, then=then)
        (scripts / "versions" / "next.py").write_text(script)
        monkeypatch.setattr(migrations, "SCRIPTS", scripts)
        monkeypatch.setattr(database, "FORMAT_VERSION", "next")

    return release


def version_of(project):
    with project.database.read() as tx:
        return tx.scalar(select(format_version))


def test_an_older_project_opens_whole_and_is_backed_up_first(location, next_release):
    next_release()
    with Project.open(location) as upgraded:
        assert (version_of(upgraded), rows_of(upgraded.answers())) == ("next", ROWS)
        reasons = [reason for *_, reason in upgraded.safety.backups().backups]
        assert reasons == ["before upgrade"]


def test_a_migration_that_fails_leaves_the_older_format(project, location, next_release):
    before = version_of(project)
    next_release(then="1 / 0")
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            Project.open(location)
    assert version_of(project) == before
