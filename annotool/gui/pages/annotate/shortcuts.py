"""Keys that work anywhere on the desk, also while a text is being typed."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QTextEdit, QWidget


def add_shortcuts(desk: QWidget, actions: Mapping[str, Callable[[], object]]) -> None:
    """None repeats while it is held down."""
    for keys, action in actions.items():
        shortcut = QShortcut(QKeySequence(keys), desk, autoRepeat=False)
        shortcut.activated.connect(action)
    yielding = _Yielding(desk)
    for field in (*desk.findChildren(QLineEdit), *desk.findChildren(QTextEdit)):
        field.installEventFilter(yielding)


class _Yielding(QObject):
    """Text fields claim Ctrl+U, and claim undo and redo even when they have nothing to undo."""

    def eventFilter(self, field: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        assert isinstance(field, QLineEdit | QTextEdit)
        history = field if isinstance(field, QLineEdit) else field.document()
        if event.matches(QKeySequence.StandardKey.Undo):
            return not history.isUndoAvailable()
        if event.matches(QKeySequence.StandardKey.Redo):
            return not history.isRedoAvailable()
        return (
            event.key() == Qt.Key.Key_U and event.modifiers() == Qt.KeyboardModifier.ControlModifier
        )
