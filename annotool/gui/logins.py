"""Making, renewing and revoking the logins of a project on a server."""

from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from annotool.gui.theme import theme
from annotool.gui.widgets import Button, Dialog, Text, confirm, form, set_role
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change, Workspace
from annotool.workflow.team.granting import Credentials

_ABOUT = (
    "With a login, an annotator gets only their own items and answers. The server keeps the gold "
    "and everyone else's work from them."
)


class LoginsDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        self._operations = workspace.operations
        self._rows: list[tuple[str, str]] = []
        self._table = DataTable("Logins")
        self._table.setMinimumHeight(theme().scaled(220))
        about = Text(_ABOUT, "muted", wrap=True)
        super().__init__(
            parent, "Logins", about, (self._table, 1), action="Close", cancel=None, width=680
        )
        self.action_button.setDefault(False)
        set_role(self.action_button, "")
        self._grant = Button("Make a login", self._make, role="primary")
        self._reset = Button("Reset the password…", self._renew)
        self._revoke = Button("Revoke…", self._remove)
        for place, button in enumerate((self._grant, self._reset, self._revoke)):
            self.buttons.insertWidget(place, button)
        self._table.row_chosen.connect(self._offer)
        self._load()

    @property
    def _name(self) -> str:
        return self._rows[self._table.current_row or 0][0]

    def _load(self) -> None:
        people, found = self._operations.read(lambda p: (p.annotators, p.team.logins()))
        addresses = {login.annotator or login.user: login.url for login in found.logins}
        self._rows = list((dict.fromkeys(people, "") | addresses).items())
        chosen = min(self._table.current_row or 0, len(self._rows) - 1)
        shown = [(name, address or "No login") for name, address in self._rows]
        self._table.show_rows(("Annotator", "Address"), shown, stretch=1)
        self._table.select_row(chosen)
        self._offer(chosen)

    def _offer(self, row: int) -> None:
        has_login = row >= 0 and bool(self._rows[row][1])
        self._grant.setEnabled(row >= 0 and not has_login)
        self._reset.setEnabled(has_login)
        self._revoke.setEnabled(has_login)

    def _make(self) -> None:
        name = self._name
        self._operations.write_later(
            "Making a login", lambda p, _: p.team.grant(name), Change.NOTHING, self._hand_over
        )

    def _renew(self) -> None:
        name = self._name
        effect = "The old password stops working at once."
        if confirm(self, f"Reset the password of {name}?", effect, "Reset"):
            self._operations.write_later(
                "Resetting the password",
                lambda project, _: project.team.reset_password(name),
                Change.NOTHING,
                self._hand_over,
            )

    def _remove(self) -> None:
        name = self._name
        effect = "It stops working at once. Their answers stay."
        if confirm(self, f"Revoke the login of {name}?", effect, "Revoke"):
            self._operations.write_later(
                "Revoking",
                lambda project, _: project.team.revoke(name),
                Change.NOTHING,
                lambda _: self._load(),
            )

    def _hand_over(self, given: Credentials) -> None:
        self._load()
        parts = {"Address": given.url, "Password": given.password}
        fields = {name: QLineEdit(text, readOnly=True) for name, text in parts.items()}
        advice = (
            f"Give both to {given.annotator}, who enters them under File > Connect to a server. "
            "The password is not shown again."
        )
        dialog = Dialog(
            self,
            f"Login for {given.annotator}",
            form(fields),
            Text(advice, wrap=True),
            action="Done",
            cancel=None,
            width=620,
        )
        both = "\n".join(f"{name}: {text}" for name, text in parts.items())
        copy = Button("Copy both", lambda: QApplication.clipboard().setText(both))
        dialog.buttons.insertWidget(0, copy)
        dialog.ask()
