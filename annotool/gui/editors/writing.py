"""A written answer."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QKeyEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit

from annotool.gui.editors.base import Editor, KeyHelp
from annotool.gui.editors.keys import ENTER
from annotool.gui.key_names import key_names
from annotool.gui.language import tr
from annotool.gui.widgets import column, set_role
from annotool.gui.widgets.fields import exact_text
from annotool.kinds.shown import field_text
from annotool.model.items import Item
from annotool.model.task import Task
from annotool.model.values import Value

_MAX_LINES = 10


class WritingEditor(Editor):
    typed = True

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._start: str | None = None
        self._given: str | None = None
        self._as_shown = ""
        self.box = _Box()
        self.box.setAccessibleName(task.name)
        self.box.textChanged.connect(self.changed)
        self.setFocusProxy(self.box)
        self.setLayout(column(self.box))

    def show_item(self, item: Item, value: Value | None = None) -> None:
        start = item.get(self.task.start_from) if self.task.start_from else None
        self._start = None if start in (None, "") else field_text(start)
        self.set_value(value)

    def set_value(self, value: Any) -> None:
        self._given = self._start if value is None else value
        with QSignalBlocker(self.box):
            self.box.setPlainText(self._given or "")
        self.box.setPlaceholderText(
            tr("Left empty") if value == "" else tr("Write here, then press Enter")
        )
        self.box.moveCursor(QTextCursor.MoveOperation.End)
        self._as_shown = self._written()

    def value(self) -> str | None:
        """Left untouched, the value is the very one that was given, whatever Qt made of it."""
        written = self._written()
        if written == self._as_shown:
            return self._given
        return written if written.strip() else None

    def keys(self) -> KeyHelp:
        return [("Shift+Enter", tr("New line")), ("Alt+Enter", tr("Leave it empty on purpose"))]

    def advice(self) -> str:
        return tr(
            "Write the answer, or press {keys} to leave it empty on purpose.",
            keys=key_names("Alt+Enter"),
        )

    def use_key(self, event: QKeyEvent) -> bool:
        with_alt = bool(event.modifiers() & Qt.KeyboardModifier.AltModifier)
        if event.key() in ENTER and with_alt and self.value() is None and not event.isAutoRepeat():
            self.set_value("")
            self.changed.emit()
        return False

    def _written(self) -> str:
        return exact_text(self.box, like=self._given or "")


class _Box(QTextEdit):
    """It grows with what is written, and leaves Enter to its editor."""

    def __init__(self) -> None:
        super().__init__(acceptRichText=False, tabChangesFocus=True)
        set_role(self, "reading")
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        line, least = self.fontMetrics().lineSpacing(), self.minimumSizeHint().height()
        needed = round(self.document().size().height()) + self._frame
        return QSize(200, max(least, min(needed, _MAX_LINES * line)))

    def minimumSizeHint(self) -> QSize:
        margins = round(2 * self.document().documentMargin()) + self._frame
        return QSize(100, self.fontMetrics().lineSpacing() + margins)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ENTER:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.insertPlainText("\n")
        else:
            event.ignore()

    @property
    def _frame(self) -> int:
        return self.contentsMargins().top() + self.contentsMargins().bottom() + 2
