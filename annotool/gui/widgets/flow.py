"""Widgets side by side, going on in a new row where one is full."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, QRect
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget


class Flow(QWidget):
    """It fixes its own height, as height-for-width would stop its neighbours from shrinking."""

    def __init__(self, gap: int = 4) -> None:
        super().__init__()
        self._gap = gap
        self._widgets: list[QWidget] = []

    def show_widgets(self, widgets: Sequence[QWidget]) -> None:
        """Those shown before are hidden, and can be shown again."""
        if self._widgets == list(widgets):
            return
        for widget in set(self._widgets) - set(widgets):
            widget.hide()
        self._widgets = list(widgets)
        for widget in widgets:
            if widget.parent() is not self:
                widget.setParent(self)
            widget.show()
        self._arrange()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._arrange()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        x = y = bottom = 0
        for widget in self._widgets:
            size = widget.sizeHint()
            if x and x + size.width() > self.width():
                x, y = 0, bottom + self._gap
            widget.setGeometry(QRect(QPoint(x, y), size))
            x, bottom = x + size.width() + self._gap, max(bottom, y + size.height())
        self.setFixedHeight(bottom)
