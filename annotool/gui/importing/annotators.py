"""Who the files' annotators are in the project."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from annotool.gui.widgets import Text, column

_IN_FILES, _NAME, _STANDING = range(3)
_HINT = (
    "Type over a name to change it. Give two the same name to make them one person, "
    "or clear a name to leave their answers out."
)


class AnnotatorMapping(QWidget):
    changed = Signal()

    def __init__(self, known: Sequence[str]) -> None:
        super().__init__()
        self.names: dict[str, str] = {}
        self._known = set(known)
        self._shown: list[str] = []
        self._model = QStandardItemModel(0, 3, self)
        self._model.setHorizontalHeaderLabels(["In the files", "Import as", "Who is"])
        self._model.itemChanged.connect(self._rename)
        table = QTableView()
        table.setAccessibleName("Annotators' names")
        table.setModel(self._model)
        table.setShowGrid(False)
        table.setTabKeyNavigation(False)
        table.setEditTriggers(QTableView.EditTrigger.AllEditTriggers)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.verticalHeader().hide()
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.setLayout(column(Text(_HINT, "muted", wrap=True), (table, 1)))

    def show_names(self, names: Mapping[str, str]) -> None:
        if list(names) == self._shown:
            return
        self._shown = list(names)
        self._model.setRowCount(0)
        for old, new in names.items():
            cells = [QStandardItem(text) for text in (old, new, self._standing(new))]
            for place in (_IN_FILES, _STANDING):
                cells[place].setEditable(False)
            self._model.appendRow(cells)

    def _standing(self, name: str) -> str:
        return "left out" if not name else "in the project" if name in self._known else "new"

    def _rename(self, cell: QStandardItem) -> None:
        if cell.column() == _NAME:
            self.names[self._shown[cell.row()]] = name = cell.text().strip()
            self._model.item(cell.row(), _STANDING).setText(self._standing(name))
            self.changed.emit()
