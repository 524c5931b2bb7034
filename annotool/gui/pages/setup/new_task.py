"""Adding a task."""

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from annotool.gui.operations import Change
from annotool.gui.pages.setup.scale import ScaleFields
from annotool.gui.widgets import Choice, Dialog, Text, column, form
from annotool.gui.workspace import Workspace
from annotool.kinds import KINDS


class NewTaskDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        self._workspace = workspace
        self._name = QLineEdit(placeholderText="For example: sentiment")
        self._kind = Choice("Kind", {kind.title: kind for kind in KINDS.values()})
        self._description = Text(role="caption", wrap=True)
        self._labels = QPlainTextEdit(tabChangesFocus=True)
        self._scale = ScaleFields()
        self._form = form(
            {
                "Name": self._name,
                "Kind": column(self._kind, self._description, gap=2),
                "Labels": self._labels,
                "Numbers": self._scale,
            }
        )
        super().__init__(
            parent, "New task", self._form, action="Add task", on_accept=self._add, width=520
        )
        self._kind.chosen.connect(self._fit_kind)
        self._labels.textChanged.connect(self._fit_kind)
        self._fit_kind()
        self._name.setFocus()

    def _label_names(self) -> list[str]:
        lines = self._labels.toPlainText().splitlines() if self._kind.value.uses_labels else []
        names = [line for line in lines if line.strip()]
        # Nobody means "yes, no" as the only label.
        parts = names[0].split(",") if len(names) == 1 else names
        return [name.strip() for name in parts if name.strip()]

    def _fit_kind(self) -> None:
        kind = self._kind.value
        self._description.setText(kind.description)
        self._labels.setPlaceholderText(
            "One on each line, from lowest to highest. Leave this empty to use numbers."
            if kind.ordered
            else "One on each line. You can add more later."
        )
        self._form.setRowVisible(self._labels, kind.uses_labels)
        self._form.setRowVisible(self._scale, kind.ordered)
        self._scale.setEnabled(not self._label_names())

    def _add(self) -> None:
        name, kind, labels = self._name.text(), self._kind.value, self._label_names()
        scale = self._scale.scale() if kind.ordered and not labels else None
        task = self._workspace.operations.write(
            lambda project: project.setup.add_task(name, kind.name, labels, scale=scale),
            Change.TASKS,
        )
        self._workspace.choose_task(task.name)
