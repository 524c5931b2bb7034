"""The ways into a project: new, from a file, from a server, the example, or a dropped file."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from annotool.files import home_folder
from annotool.gui.language import tr, translated
from annotool.gui.project_view import ProjectWindow
from annotool.gui.safety import restore_file
from annotool.gui.settings import Recent, note_opened
from annotool.gui.widgets import (
    CheckBox,
    Dialog,
    Text,
    choose_file,
    choose_save_file,
    confirm,
    form,
    tell,
)
from annotool.gui.widgets.dialogs import PROJECT_FILES, start_in
from annotool.gui.widgets.progress import wait_for
from annotool.model.defaults import PROJECT_SUFFIX
from annotool.model.errors import AnnotoolError, InputError, ProjectError, is_server_url
from annotool.model.messages import translatable
from annotool.workflow.locations import is_project_location
from annotool.workflow.project import Project

if TYPE_CHECKING:
    from annotool.gui.workspace import Workspace


_EXAMPLE = translatable("postgresql://name@host/database")


class ServerDialog(Dialog):
    def __init__(self, parent: QWidget, url: str = "", problem: str = "") -> None:
        self.project: Project | None = None
        self._url = QLineEdit(with_password(url, ""), placeholderText=tr(_EXAMPLE))
        self._password = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self._create = CheckBox(tr("The database is empty: start a new project in it"))
        super().__init__(
            parent,
            tr("Connect to a server"),
            form({tr("Address"): self._url, tr("Password"): self._password}),
            self._create,
            Text(tr("The address is remembered on this computer. The password is not."), "caption"),
            action=tr("Connect"),
            width=540,
        )
        self.problem.say(problem, "danger")
        (self._password if url else self._url).setFocus()

    def accept(self) -> None:
        url, password = self._url.text().strip(), self._password.text()
        if not is_server_url(url):
            self.problem.say(tr("An address looks like {example}.", example=tr(_EXAMPLE)), "danger")
            return
        url = with_password(url, password) if password else url
        connect = Project.create if self._create.isChecked() else Project.open
        wait_for(
            self,
            tr("Connecting"),
            lambda _: connect(url),
            self._connected,
            lambda error: self.problem.say(translated(error), "danger"),
        )

    def _connected(self, project: Project) -> None:
        self.project = project
        QDialog.accept(self)


def with_password(url: str, password: str) -> str:
    """
    >>> with_password("postgresql://ann@db/study", "p@ss")
    'postgresql://ann:p%40ss@db/study'
    >>> with_password("postgresql://ann:secret@db/study", "")
    'postgresql://ann@db/study'
    """
    scheme, separator, rest = url.partition("://")
    login, _, place = rest.rpartition("@")
    login = login.partition(":")[0] + (f":{quote(password, safe='')}" if password else "")
    return scheme + separator + (f"{login}@{place}" if login else place)


class Opener:
    def __init__(self, window: ProjectWindow) -> None:
        self._window = window

    def new_project(self, data: Sequence[Path] = ()) -> None:
        """Ask where it goes, and start importing `data` into it."""
        name = (data[0].stem if data else "New project") + PROJECT_SUFFIX
        if not self._window.can_leave():
            return
        if data:
            start_in(data[0].parent)
        path = choose_save_file(self._window, tr("Save the new project"), name, PROJECT_FILES)
        if path is None:
            return
        if path.exists():
            # The system's "Replace?" is too easily clicked through for a file of weeks of work.
            raise InputError(
                "file_exists",
                "A new project never replaces a file. Choose another name.",
                file=path,
            )
        self._show(Project.create(path))
        if data and self._window.view:
            self._window.view.workspace.import_files(data)

    def choose_project(self) -> None:
        if path := choose_file(self._window, tr("Open a project"), PROJECT_FILES):
            self.open(str(path))

    def open(self, location: str) -> None:
        if not self._window.can_leave():
            return
        if is_server_url(location):
            self._connect(location)
            return
        path = Path(location).absolute()
        try:
            project = Project.open(path)
        except ProjectError as error:
            self._offer_backup(path, error)
        else:
            # The example lives among the settings, where nobody would look for an export.
            if not path.is_relative_to(home_folder()):
                start_in(path.parent)
            self._show(project)

    def open_anything(self, locations: Sequence[str]) -> None:
        """A project opens. Other files are imported, into a new project if none is open."""
        projects = [location for location in locations if is_project_location(location)]
        paths = [Path(location) for location in locations]
        if projects:
            self.open(projects[0])
        elif missing := [path for path in paths if not path.exists()]:
            raise InputError("no_such_file", "There is no such file.", file=missing[0])
        elif self._window.view is None:
            self.new_project(paths)
        else:
            self._window.view.workspace.import_files(paths)

    def open_example(self, *, media: bool = False) -> None:
        from annotool.workflow.demo import build_demo

        wait_for(
            self._window,
            tr("Building the example"),
            lambda progress: build_demo(media=media, progress=progress),
            lambda path: self.open(str(path)),
        )

    def choose_server(self, url: str = "", problem: str = "") -> None:
        if self._window.can_leave():
            dialog = ServerDialog(self._window, url, problem)
            if dialog.ask() and dialog.project:
                self._show(dialog.project)

    def _connect(self, url: str) -> None:
        # What is missing is most often the password, which is never remembered.
        wait_for(
            self._window,
            tr("Connecting"),
            lambda _: Project.open(url),
            self._show,
            lambda error: self.choose_server(url, translated(error)),
        )

    def restore_open(self, workspace: Workspace) -> None:
        # On a server it would undo a whole team's work, which is no job for one slip of the mouse.
        if is_server_url(workspace.location):
            advice = tr("To restore a project on a server, run annotool restore.")
            tell(self._window, tr("Restore a backup"), advice)
        elif self._window.can_leave():
            self._restore(workspace.location)

    def _restore(self, location: str) -> None:
        restore_file(self._window, location, self._window.show_welcome, lambda: self.open(location))

    def _offer_backup(self, path: Path, error: AnnotoolError) -> None:
        from annotool.workflow.safety import list_backups

        title = tr("The project did not open")
        if not list_backups(path).backups:
            tell(self._window, title, translated(error))
        elif confirm(self._window, title, translated(error), tr("Restore a backup…")):
            self._restore(str(path))

    def _show(self, project: Project) -> None:
        self._window.show_project(project)
        assert self._window.view
        note_opened(Recent(self._window.view.workspace.name, project.location))
