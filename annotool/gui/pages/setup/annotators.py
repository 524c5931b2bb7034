"""Adding, renaming and removing the people who answer."""

from PySide6.QtWidgets import QLineEdit, QWidget

from annotool.gui.operations import Change
from annotool.gui.theme import GAP
from annotool.gui.widgets import STRETCH, Button, Text, ask_text, column, confirm, holding, row
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Workspace


class AnnotatorsTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._operations = workspace.operations
        self._names: list[str] = []
        self._new = QLineEdit(placeholderText="New annotator")
        self._new.setAccessibleName("New annotator")
        self._new.returnPressed.connect(self._add)
        self.table = DataTable("Annotators")
        self.table.cell_activated.connect(self._rename)
        self._on_chosen = holding(
            row(
                Button("Rename…", self._rename, icon="pencil-simple"),
                Button("Remove…", self._remove, icon="trash"),
            )
        )
        self.setLayout(
            column(
                row((self._new, 1), Button("Add", self._add), STRETCH, self._on_chosen),
                (self.table, 1),
                Text("Share the items out among them on the Team page.", "caption"),
                gap=GAP + 2,
            )
        )

    def refresh(self) -> None:
        place = self.table.current_row or 0
        self._names = self._operations.read(lambda project: project.annotators)
        self.table.show_rows(["Annotator"], [[name] for name in self._names])
        self.table.select_row(min(place, len(self._names) - 1))
        self._on_chosen.setEnabled(bool(self._names))

    @property
    def _chosen(self) -> str:
        return self._names[self.table.current_row or 0]

    def _add(self) -> None:
        if name := self._new.text().strip():
            self._operations.write(lambda project: project.setup.add_annotator(name), Change.TEAM)
            self._new.clear()

    def _rename(self) -> None:
        name = self._chosen

        def rename(new_name: str) -> None:
            self._operations.write(
                lambda project: project.setup.rename_annotator(name, new_name),
                Change.TEAM | Change.ANSWERS,
            )

        ask_text(self, f"Rename {name}", "New name", name, action="Rename", on_accept=rename)

    def _remove(self) -> None:
        name = self._chosen
        text = "Their assignments go too. Someone who has given answers cannot be removed."
        if confirm(self, f"Remove {name}?", text, "Remove", danger=True):
            self._operations.write(lambda p: p.setup.remove_annotator(name), Change.TEAM)
