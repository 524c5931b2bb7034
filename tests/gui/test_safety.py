from pathlib import Path

import pytest

from annotool import Project
from tests.desks import furnish
from tests.gui.driving import click, settle, trigger, words
from tests.gui.hands import write
from tests.gui.studies import label_study
from tests.projects import rows_of, task_of


@pytest.fixture
def window(project, open_window):
    return open_window(label_study(project))


def test_a_backup_is_made_and_restored(project, window, user):
    trigger(window.menuBar(), "Back up now")
    project.setup.add_annotator("later")
    user.confirms()
    trigger(window.menuBar(), "Restore a backup…")
    assert window.view.workspace.operations.read(lambda p: p.annotators) == ["ann", "bob"]


def test_a_copy_is_saved_and_the_project_checked(window, user, tmp_path):
    user.picks(tmp_path / "copy.annotool")
    trigger(window.menuBar(), "Send a copy…")
    with Project.open(tmp_path / "copy.annotool") as copy:
        assert len(copy.answers()) == 4
    trigger(window.menuBar(), "Check for damage")
    assert "is sound" in user.read[-1]


def test_a_project_that_is_cut_short_offers_its_backup(project, open_window, user):
    label_study(project).safety.backup()
    path = Path(project.location)
    path.write_bytes(path.read_bytes()[:5000])
    window = open_window()
    user.picks(path)
    user.confirms()
    user.confirms()
    click(window, "Open a project")
    assert "damaged" in user.read[0]
    assert window.view.workspace.operations.read(lambda p: len(p.answers())) == 4


def test_an_open_project_is_backed_up_unasked(project, window):
    window.view.backups.timer.setInterval(0)
    settle()
    assert [reason for _, _, reason in project.safety.backups().backups] == ["routine"]


def test_a_project_moved_while_open_gets_a_message(project, window, user, tmp_path):
    Path(project.location).rename(tmp_path / "moved.annotool")
    click(window, "Set-up")
    assert "moved or renamed" in user.read[-1]


@pytest.fixture
def laptop(project, open_window, tmp_path):
    """A window on a package, and the bytes that the package had at first."""
    furnish(project, task_of(labels="xy", file_order=True), texts=4)
    path = project.team.pack("Ana", tmp_path / "Ana.annotool").path
    return open_window(Project.open(path), "annotate"), path, path.read_bytes()


def test_an_annotator_sends_their_answers_as_often_as_they_like(project, laptop, user, tmp_path):
    window, *_ = laptop
    for key in "12":
        write(key)
        user.picks(tmp_path / "sent.annotool")
        click(window, "Send my answers")
    project.team.merge(tmp_path / "sent.annotool")
    assert rows_of(project.answers()) == {("i0", "Ana", "x"), ("i1", "Ana", "y")}


def test_the_desk_goes_on_after_its_file_was_replaced(laptop, user):
    window, path, older = laptop
    write("11")
    path.write_bytes(older)
    write("2")
    settle()
    assert "written back" in user.read[-1]
    window.activateWindow()
    settle()
    write("2")
    assert ("i2", "Ana", "y") in rows_of(Project.open(path).answers())
    assert "3 of 4 done" in words(window)


def test_closing_the_window_writes_the_answers_back_too(laptop, user):
    window, path, older = laptop
    write("11")
    path.write_bytes(older)
    window.close()
    assert "written back" in user.read[-1]
    assert len(Project.open(path).answers()) == 2
