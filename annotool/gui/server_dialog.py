"""Opening a project that a team shares on a PostgreSQL server."""

from urllib.parse import quote

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from annotool.gui.widgets import CheckBox, Dialog, Text, form
from annotool.gui.widgets.waiting import wait_for
from annotool.model.addresses import is_server_url
from annotool.workflow.project import Project

_EXAMPLE = "postgresql://name@host/database"


class ServerDialog(Dialog):
    def __init__(self, parent: QWidget, url: str = "", problem: str = "") -> None:
        self.project: Project | None = None
        self._url = QLineEdit(with_password(url, ""), placeholderText=_EXAMPLE)
        self._password = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self._create = CheckBox("The database is empty: start a new project in it")
        super().__init__(
            parent,
            "Connect to a server",
            form({"Address": self._url, "Password": self._password}),
            self._create,
            Text("The address is remembered on this computer. The password is not.", "caption"),
            action="Connect",
            width=540,
        )
        self.problem.say(problem, "danger")
        (self._password if url else self._url).setFocus()

    def accept(self) -> None:
        url, password = self._url.text().strip(), self._password.text()
        if not is_server_url(url):
            self.problem.say(f"An address looks like {_EXAMPLE}.", "danger")
            return
        url = with_password(url, password) if password else url
        connect = Project.create if self._create.isChecked() else Project.open
        wait_for(
            self,
            "Connecting",
            lambda _: connect(url),
            self._connected,
            lambda error: self.problem.say(str(error), "danger"),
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
