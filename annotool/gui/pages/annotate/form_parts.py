"""The frames that a form puts its editors in."""

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from annotool.gui.editors import Editor
from annotool.gui.theme import GAP, theme
from annotool.gui.widgets import STRETCH, ElidedText, column, row


class TaskRow(QWidget):
    """An editor, and among several its task's name and a bar that shows where the keys go."""

    def __init__(self, editor: Editor, *, titled: bool) -> None:
        super().__init__()
        self._titled, self._active = titled, False
        if not titled:
            self.setLayout(column(editor))
            return
        title = ElidedText(editor.task.name, "overline")
        if editor.shows_text:
            title.setContentsMargins(6, 0, 0, 0)
            self.setLayout(column(title, editor, gap=0))
        else:
            title.setFixedSize(theme().scaled(84), theme().scaled(32))
            self.setLayout(row(column(title, STRETCH), (editor, 1)))
        self.setContentsMargins(GAP if editor.shows_text else GAP + 4, 2, 0, 2)

    def set_active(self, active: bool) -> None:
        if active != self._active:
            self._active = active
            self.update(0, 0, GAP, self.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._titled and self._active:
            with QPainter(self) as painter:
                painter.fillRect(QRectF(0, 2, 3, self.height() - 4), QColor(theme().colours.accent))


class FittingArea(QScrollArea):
    """As tall as its content. It scrolls only where that would leave the item too little room."""

    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self._content = content
        self._kept = 0
        self.setWidget(content)
        content.setAutoFillBackground(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def keep(self, height: int) -> None:
        """The height that it holds on to, however long the item is."""
        self._kept = height
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(200, min(self.sizeHint().height(), self._kept))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()
