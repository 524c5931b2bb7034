import json
import warnings
from urllib.parse import urlsplit

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QShortcut
from PySide6.QtWidgets import QApplication

from annotool import Project
from annotool.files import home_folder
from annotool.gui.project_view import STEPS
from annotool.gui.theme import theme
from annotool.gui.workspace import Workspace
from tests.desks import furnish
from tests.gui.driving import click, fill, named, press, settle, trigger, words
from tests.gui.hands import write
from tests.gui.studies import label_study
from tests.projects import task_of
from tests.storage.conftest import server_url  # noqa: F401


def drop(window, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    how = (QPoint(9, 99), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier)
    # Older versions of Qt take only a QPoint, which newer ones have deprecated.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        events = QDragEnterEvent(*how), QDropEvent(*how)
    for event in events:
        QApplication.sendEvent(window, event)
    settle()


def test_a_new_project_gets_its_suffix_and_is_listed_as_recent(open_window, user, tmp_path):
    window = open_window()
    user.picks(tmp_path / "R&D v1.2")
    click(window, "New project")
    assert (tmp_path / "R&D v1.2.annotool").is_file()
    press(window, "Ctrl+W")
    click(window, "R&D v1.2")
    assert window.windowTitle() == "R&D v1.2 – annotool"


def test_a_new_project_never_replaces_an_old_one(project, open_window, user):
    label_study(project)
    user.picks(project.location)
    click(open_window(), "New project")
    assert "never replaces a file" in user.read[-1]
    assert len(project.answers()) == 4


def test_a_file_that_is_no_project_gets_one_message(open_window, user, tmp_path):
    (path := tmp_path / "notes.annotool").write_text("just notes")
    window = open_window()
    user.picks(path)
    click(window, "Open a project")
    assert user.read == [f"The project did not open\n{path} is not an annotool project."]
    assert window.view is None


def test_a_dropped_project_opens(project, open_window):
    window = open_window()
    drop(window, project.location)
    assert window.view.workspace.location == project.location


def test_a_dropped_data_file_is_imported_into_a_new_project(
    open_window, user, tmp_path, monkeypatch
):
    (data := tmp_path / "labels.csv").write_text("item,annotator,label\n1,a,x\n")
    asked = []
    monkeypatch.setattr(Workspace, "import_files", lambda w, paths: asked.append((w.name, paths)))
    user.picks(tmp_path / "labels.annotool")
    drop(open_window(), data)
    assert asked == [("labels", [data])]


def test_a_typed_password_joins_the_address(project, open_window, user, monkeypatch):
    def log_in(dialog):
        fill(dialog, "Address", "postgresql://ann@db/study")
        fill(dialog, "Password", "s3cret")
        dialog.action_button.click()

    urls = []
    monkeypatch.setattr(Project, "open", lambda url: urls.append(url) or project)
    user.does(log_in)
    click(open_window(), "Connect to a server")
    assert urls == ["postgresql://ann:s3cret@db/study"]


def test_a_server_opens_at_the_desk_and_is_remembered_without_its_password(
    server_url,  # noqa: F811
    open_window,
    user,
):
    def create(dialog):
        fill(dialog, "Address", server_url)
        click(dialog, "The database is empty: start a new project in it")
        dialog.action_button.click()

    window = open_window()
    user.does(create)
    click(window, "Connect to a server")
    assert named(window, "Annotate").isChecked()
    remembered = (home_folder() / "window.json").read_text()
    assert window.view.workspace.location in remembered
    assert f":{urlsplit(server_url).password}@" not in remembered
    window.close()


def test_page_theme_and_zoom_are_remembered(project, open_window):
    window = open_window(label_study(project))
    click(window, "Set-up")
    trigger(window.menuBar(), "Dark theme")
    press(window, "Ctrl+=")
    assert theme().dark
    assert window.close()
    kept = json.loads((home_folder() / "window.json").read_text())
    assert (kept["theme"], kept["zoom"]) == ("Dark", 1.1)
    assert open_window(project, page=None).view.page.title == "Set-up"


def test_damaged_settings_are_started_afresh(project, open_window):
    (home_folder() / "window.json").write_text('{"recent": [')
    assert "will be listed here" in words(open_window())


@pytest.fixture
def at_the_desk(project, open_window):
    window = open_window(label_study(project), "annotate")
    window.view.workspace.set_annotator("ann")
    return window


@pytest.mark.parametrize("way_out", ["Items", "Ctrl+7", "Ctrl+E"])
def test_an_annotator_sees_no_answers_by_accident(at_the_desk, user, way_out):
    desk = at_the_desk.view.page
    user.cancels()
    (click if way_out == "Items" else press)(at_the_desk, way_out)
    assert "Stop annotating as ann?" in user.read[-1]
    assert at_the_desk.view.page is desk
    assert named(at_the_desk, "Annotate").isChecked()


def test_leaving_the_desk_on_purpose_ends_the_turn(at_the_desk, user):
    user.confirms()
    click(at_the_desk, "Items")
    assert at_the_desk.view.page.title == "Items"
    assert at_the_desk.view.workspace.annotator is None


def test_a_package_has_only_its_desk(project, open_window, tmp_path):
    label_study(project).team.assign(["cy"])
    project.team.pack("cy", tmp_path / "cy.annotool")
    with Project.open(tmp_path / "cy.annotool") as package:
        view = open_window(package, "items").view
        desk = view.page
        for name in STEPS:
            view.go_to(name)
        assert view.page is desk
        assert view.workspace.annotator == "cy"
        assert not view.sidebar.isVisible()


def test_no_key_of_the_desk_is_also_a_key_of_the_menus(project, open_window):
    window = open_window(furnish(project, task_of(labels="xy"), texts=2), "annotate")
    write("ann\r")
    assert window.view.page.desk_view
    keys = [shortcut.key() for shortcut in window.findChildren(QShortcut)]
    keys += [key for action in window.findChildren(QAction) for key in action.shortcuts()]
    assert len({key.toString() for key in keys}) == len(keys)
