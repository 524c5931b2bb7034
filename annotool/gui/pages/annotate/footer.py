"""Below the item: moving about, the flag and the note, skip and save."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from annotool.gui.theme import GAP
from annotool.gui.widgets import Button, IconButton, row
from annotool.workflow.desk import Desk


class Footer(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.back = IconButton("arrow-left", "Back (Alt+Left)")
        self.forward = IconButton("arrow-right", "Forward (Alt+Right)")
        self.undo = IconButton("arrow-counter-clockwise", "Undo (Ctrl+Z)")
        self.redo = IconButton("arrow-clockwise", "Redo (Ctrl+Y)")
        self.unsure = Button("Unsure", icon="flag", tip="Flag this answer as unsure (Ctrl+U)")
        self.unsure.setCheckable(True)
        self.note = QLineEdit(placeholderText="Note (Ctrl+M)")
        self.note.setAccessibleName("Note")
        self.skip = _Once("Skip", icon="skip-forward", tip="Pass over this item (Ctrl+K)")
        self.save = _Once("Save", icon="check", role="primary", tip="Save and go on (Enter)")
        moves = (self.back, self.forward, self.undo, self.redo)
        for button in moves:
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(
            row(row(*moves, gap=0), GAP, self.unsure, (self.note, 1), GAP, self.skip, self.save)
        )

    def follow(self, desk: Desk, *, can_undo: bool, can_redo: bool) -> None:
        self.back.setEnabled(desk.position > 0)
        self.undo.setEnabled(can_undo)
        self.redo.setEnabled(can_redo)
        for part in (self.forward, self.unsure, self.note, self.skip, self.save):
            part.setEnabled(desk.item is not None)


class _Once(Button):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second click of a pair would fall on the next item."""
