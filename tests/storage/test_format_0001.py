"""What annotool 0.1.0 stored opens whole. format_0001/make.py wrote the files."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, insert, select

from annotool import Project, Span
from annotool.model.errors import ProjectError
from annotool.storage import migrations
from annotool.storage.opening import backend_at
from annotool.storage.tables import ruling
from annotool.workflow.safety import restore


@pytest.fixture
def old(tmp_path, monkeypatch):
    folder = tmp_path / "old"
    shutil.unpack_archive(Path(__file__).with_name("format_0001") / "files.zip", folder)
    monkeypatch.setenv("ANNOTOOL_HOME", str(folder / "home"))
    return folder


@pytest.fixture(params=["sqlite", "postgres"])
def upgraded(request, old):
    location = old / "study.annotool"
    if request.param == "postgres":
        location = on_server(location, request.getfixturevalue("server_url"))
    with Project.open(location) as project:
        yield project


def on_server(path, url):
    """The same rows in a database of format 0001."""
    file, tables = create_engine(f"sqlite:///{path}"), MetaData()
    tables.reflect(file)
    server = backend_at(url)
    with file.connect() as source, server.creating(force=False) as tx:
        config = Config(attributes={"connection": tx})
        config.set_main_option("script_location", str(migrations.SCRIPTS))
        command.upgrade(config, "0001")
        for table in tables.sorted_tables:
            rows = source.execute(select(table)).mappings().all()
            if rows and table.name != "format_version":
                tx.execute(insert(table), rows)
    server.close()
    file.dispose()
    return url


def assert_holds(path, expected):
    """Each row has all that it had. It may have gained keys."""
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    kept = [{key: row[key] for key in old} for row, old in zip(rows, expected, strict=True)]
    assert kept == expected


def test_a_project_keeps_its_answers_versions_runs_samples_and_drafts(upgraded, old):
    expected, path = json.loads((old / "expected.json").read_text()), old / "out.jsonl"
    assert len(expected["hashes"]) == 6
    for task, hash in expected["hashes"].items():
        assert upgraded.gold.versions(task=task).to_json()["versions"][0]["hash"] == hash
        upgraded.gold.export("v1", path, task=task, force=True)
        assert_holds(path, expected["gold"][task])
        upgraded.export(path, task=task, force=True)
        assert_holds(path, expected["answers"][task])
    assert not upgraded.safety.check().faults
    assert len(upgraded.samples.get("pilot").items) == 2
    scores = upgraded.score(task="category", measures=["accuracy"]).to_json()
    assert scores["systems"][0]["measures"]["accuracy"]["value"] == expected["accuracy"] < 1
    draft = upgraded.desk("Cy").draft
    assert (draft.values["spans"], draft.values["text"]) == ((Span(0, 4, "y"),), "Half a ti")
    with upgraded.database.read() as tx:
        assert set(tx.scalars(select(ruling.c.kind))) >= {"imported", "by_hand"}


def test_an_old_package_merges_and_is_left_as_it_was(upgraded, old):
    package = old / "Dee.annotool"
    before = package.read_bytes()
    upgraded.setup.rename_label("category", "x", "keys")
    result = upgraded.team.merge(package)
    assert (result.files[0].new, result.notices) == (24, [])
    assert ("0", "Dee", "keys", 1) in list(upgraded.answers("category"))
    assert package.read_bytes() == before


def test_a_file_is_backed_up_before_its_upgrade_and_an_old_backup_restores(old):
    with Project.open(old / "study.annotool") as project:
        assert [reason for *_, reason in project.safety.backups().backups] == ["before upgrade"]
    restore(old / "study.annotool", old / "backup.annotool", force=True)
    with Project.open(old / "study.annotool") as project:
        assert len(project.answers("category")) == 10
        assert not project.safety.check().faults


def test_a_server_is_backed_up_in_its_old_format_before_its_upgrade(old, server_url):
    with Project.open(on_server(old / "study.annotool", server_url)) as project:
        [backup] = project.safety.backups().backups
        answers = list(project.answers("spans"))
    assert backup.reason == "before upgrade"
    with closing(sqlite3.connect(backup.path)) as file:
        assert file.execute("SELECT * FROM format_version").fetchall() == [("0001",)]
    with Project.open(shutil.copy(backup.path, old / "copy.annotool")) as copy:
        assert list(copy.answers("spans")) == answers
        assert not copy.safety.check().faults


def test_a_read_only_file_can_be_read_and_stays_as_it_is(old, monkeypatch):
    # File modes do not stop an administrator, who may be running the tests.
    monkeypatch.setattr(migrations, "_is_writable", lambda path: False)
    path = old / "study.annotool"
    before = path.read_bytes()
    with Project.open(path) as project:
        assert len(project.answers("category")) == 10
        with pytest.raises(ProjectError, match="read-only"):
            project.setup.add_annotator("Eve")
    assert path.read_bytes() == before
