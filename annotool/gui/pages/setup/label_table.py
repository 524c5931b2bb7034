"""A task's labels in a table whose cells can be typed over."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from annotool.gui.editors.keys import ENTER, label_keys
from annotool.gui.theme import label_colours, theme
from annotool.gui.widgets import literal_tip
from annotool.model.task import Task

# Each column's heading, and the attribute of `Label` that it holds.
_COLUMNS = {"Label": "name", "Key": "key", "Description, shown to annotators": "description"}
_NAME, _KEY, _DESCRIPTION = range(3)


class LabelTable(QTableWidget):
    # The label's name, the attribute, and what was typed.
    edited = Signal(str, str, str)

    def __init__(self) -> None:
        super().__init__(0, len(_COLUMNS))
        self._names: tuple[str, ...] = ()
        self.setAccessibleName("Labels")
        self.setHorizontalHeaderLabels(list(_COLUMNS))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSectionResizeMode(_DESCRIPTION, QHeaderView.ResizeMode.Stretch)
        self.itemChanged.connect(self._announce)
        theme().changed.connect(self._fit)
        self._fit()

    @property
    def chosen(self) -> str | None:
        return self._names[self.currentRow()] if self.currentRow() >= 0 else None

    def choose(self, name: str) -> None:
        self.setCurrentCell(self._names.index(name), max(self.currentColumn(), _NAME))

    def show_task(self, task: Task) -> None:
        """Cells change in place, so that one which is being typed into stays open."""
        chosen, self._names = self.chosen, task.label_names
        colours, keys = label_colours(task), label_keys(task.labels)
        with QSignalBlocker(self):
            self.setRowCount(len(task.labels))
            for row, label in enumerate(task.labels):
                self._put(row, _NAME, label.name).setIcon(swatch(colours[label.name]))
                key = self._put(row, _KEY, keys.get(label.name, ""))
                key.setToolTip("Type a letter or digit, or clear it for an automatic key.")
                description = self._put(row, _DESCRIPTION, label.description)
                description.setToolTip(literal_tip(label.description))
        if self._names and (chosen in self._names or self.currentRow() < 0):
            self.choose(chosen if chosen in self._names else self._names[0])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and self.state() != QTableWidget.State.EditingState:
            self.edit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _put(self, row: int, column: int, text: str) -> QTableWidgetItem:
        cell = self.item(row, column)
        if cell is None:
            self.setItem(row, column, cell := QTableWidgetItem())
        cell.setText(text)
        return cell

    def _announce(self, cell: QTableWidgetItem) -> None:
        attribute = list(_COLUMNS.values())[cell.column()]
        self.edited.emit(self._names[cell.row()], attribute, cell.text().strip())

    def _fit(self) -> None:
        self.verticalHeader().setDefaultSectionSize(theme().scaled(34))
        self.setColumnWidth(_NAME, theme().scaled(220))
        self.setColumnWidth(_KEY, theme().scaled(56))


def swatch(colour: QColor) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(3, 3, 42, 42, 12, 12)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
