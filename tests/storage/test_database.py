"""What the environment can do to a project, and what the user hears of it."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from annotool import Project
from annotool.model.answers import Answer
from annotool.model.errors import AnnotoolError, ProjectError
from annotool.storage import annotators, revisions, snapshot, sqlite, tasks
from tests.projects import answers_of, rows_of, store, task_of

TASK = task_of(labels="xy")
ROWS = {(f"i{n}", "A", "xy"[n % 2]) for n in range(300)}


@pytest.fixture
def path(tmp_path):
    project = Project.create(tmp_path / "study.annotool")
    store(project, answers_of(TASK, sorted(ROWS)))
    return tmp_path / "study.annotool"


def tamper(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute(statement)


def save(project, value="y", note=""):
    with project.database.write() as tx:
        revisions.append(tx, tasks.read(tx), Answer("label", 0, "A", value, note=note))


def test_a_failed_write_leaves_nothing(project):
    with pytest.raises(ZeroDivisionError), project.database.write() as tx:
        annotators.ids_for(tx, ["A"])
        raise ZeroDivisionError
    assert project.annotators == []


def test_creating_never_replaces_a_project(project, location):
    project.setup.add_annotator("A")
    with pytest.raises(AnnotoolError) as error:
        Project.create(location, force=True)
    assert error.value.code == "project_in_the_way"
    assert project.annotators == ["A"]


def test_a_snapshot_is_of_one_moment_though_it_is_read_in_parts(project):
    store(project, answers_of(TASK, sorted(ROWS)))
    taken = snapshot.take_snapshot(project.database, progress=lambda *_: save(project))
    assert rows_of(taken.answers) == ROWS != rows_of(project.answers())


def test_a_copy_of_the_open_file_holds_every_answer(path):
    with Project.open(path) as project:
        save(project)
        copy = shutil.copy(path, path.with_name("mailed.annotool"))
        assert rows_of(Project.open(copy).answers()) == rows_of(project.answers()) != ROWS


@pytest.mark.parametrize("content", [b"", b"item,annotator,label\n" * 100])
def test_a_file_that_is_no_project_is_refused_untouched(tmp_path, content):
    (file := tmp_path / "notes.annotool").write_bytes(content)
    with pytest.raises(ProjectError, match=r"notes\.annotool is not an annotool project"):
        Project.open(file)
    assert file.read_bytes() == content


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA application_id = 7", "is not an annotool project"),
        ("UPDATE format_version SET version_num = '9999'", "newer annotool"),
        ("CREATE TRIGGER t AFTER INSERT ON revision BEGIN DELETE FROM item; END", "triggers"),
        ("DROP TABLE project", "damaged"),
        ("DELETE FROM project", "damaged"),
    ],
)
def test_foreign_newer_and_altered_files_are_refused_by_name(path, statement, message):
    tamper(path, statement)
    with pytest.raises(ProjectError, match=rf"study\.annotool .*{message}"):
        Project.open(path)


def test_a_truncated_file_points_to_the_backups(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ProjectError, match=r"damaged or cut short.*restore"):
        Project.open(path).answers()


def test_a_locked_file_says_so_and_saves_on_retry(path, monkeypatch):
    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 0.01)
    project = Project.open(path)
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(ProjectError, match="locked"):
            save(project)
    save(project)
    assert project.history("i0")[-1].answer.value == "y"


@pytest.mark.parametrize(
    ("pragma", "message"),
    [("max_page_count = 1", "disk is full"), ("query_only = ON", "read-only")],
)
def test_a_file_that_cannot_be_written_says_why_and_loses_nothing(path, pragma, message):
    project = Project.open(path)
    with pytest.raises(ProjectError, match=message), project.database.write() as tx:
        tx.exec_driver_sql(f"PRAGMA {pragma}")
        revisions.append(tx, tasks.read(tx), Answer("label", 0, "A", "y", note="long " * 9000))
    assert rows_of(project.answers()) == ROWS


def test_a_project_moved_while_open_saves_again_once_it_is_back(path):
    project = Project.open(path)
    moved = path.rename(path.with_name("moved.annotool"))
    with pytest.raises(ProjectError, match="moved or renamed"):
        save(project)
    assert not path.exists()
    moved.rename(path)
    save(project)
    assert len(project.history("i0")) == 2


def test_nothing_is_saved_into_a_file_that_took_the_open_ones_place(path):
    project = Project.open(path)
    path.unlink()
    other = Project.create(path)
    with pytest.raises(ProjectError, match="replaced"):
        project.setup.add_annotator("B")
    assert other.annotators == []


def test_commits_are_synced_as_the_rollback_journal_needs(path):
    with Project.open(path).database.write() as tx:
        pragmas = ("journal_mode", "synchronous", "fullfsync")
        settings = [tx.exec_driver_sql(f"PRAGMA {name}").scalar() for name in pragmas]
    # 3 is EXTRA.
    assert settings == ["delete", 3, 1]


def test_others_writes_are_no_replacement_but_an_older_copy_is(path):
    project = Project.open(path)
    save(Project.open(path))
    save(project)
    older = path.read_bytes()
    save(Project.open(path))
    assert project.annotators == ["A"]
    path.write_bytes(older)
    with pytest.raises(ProjectError) as error:
        save(project)
    assert error.value.code == "project_replaced"
