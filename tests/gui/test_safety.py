from pathlib import Path

import pytest

from annotool import Project
from tests.gui.driving import click, settle, trigger
from tests.gui.studies import label_study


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
