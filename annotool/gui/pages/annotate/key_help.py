"""The list of keys that `?` shows."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from annotool.gui.editors import Editor
from annotool.gui.editors.base import KeyHelp
from annotool.gui.key_names import key_names
from annotool.gui.language import tr
from annotool.gui.theme import GAP, MARGIN, theme
from annotool.gui.widgets import STRETCH, Dialog, Text, column, row

# More of a task's keys than this, above the desk's, would not fit a small screen.
_MAX_STACKED = 2
# So that two tables, one above the other, line up.
_KEYS_WIDTH = 110


class KeysDialog(Dialog):
    def __init__(self, parent: QWidget, editor: Editor, media_keys: KeyHelp) -> None:
        keys = [*editor.keys(), *media_keys]
        own = column(Text(editor.task.name, "overline"), _table(keys), STRETCH)
        general = column(Text(tr("The desk"), "overline"), _table(_desk_keys()), STRETCH)
        wide = len(keys) > _MAX_STACKED
        both = row((own, 3), (general, 2), gap=MARGIN) if wide else column(own, general)
        super().__init__(
            parent, tr("Keys"), both, action=tr("Close"), cancel=None, width=1000 if wide else 480
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() == "?" and not event.isAutoRepeat():
            self.accept()
        else:
            super().keyPressEvent(event)


def _desk_keys() -> KeyHelp:
    return [
        ("Enter", tr("Finish the task; after the last, save")),
        ("Ctrl+Enter", tr("Save all tasks and go on")),
        ("Tab", tr("Next task")),
        ("Ctrl+K", tr("Skip")),
        ("Ctrl+U", tr("Flag as unsure")),
        ("Ctrl+M", tr("Write a note")),
        ("Ctrl+Shift+M", tr("Make the note a question to your lead")),
        ("Alt+← →", tr("Back and forward")),
        ("Ctrl+R", tr("Return to the first open item")),
        ("Ctrl+Z, Ctrl+Y", tr("Undo and redo")),
        ("PgUp, PgDn", tr("Scroll the text")),
        ("Ctrl+F", tr("Find in my answers")),
        ("Ctrl+G", tr("Show or hide the guidelines")),
        ("Ctrl++, Ctrl+-", tr("Larger or smaller text")),
        ("?, Ctrl+/", tr("These keys")),
    ]


def _table(keys: KeyHelp) -> QGridLayout:
    grid = QGridLayout()
    grid.setSpacing(GAP)
    grid.setColumnMinimumWidth(0, theme().scaled(_KEYS_WIDTH))
    grid.setColumnStretch(1, 1)
    corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop
    for number, (key, effect) in enumerate(keys):
        grid.addWidget(Text(key_names(key), "key"), number, 0, corner)
        grid.addWidget(Text(effect, wrap=True), number, 1)
    return grid
