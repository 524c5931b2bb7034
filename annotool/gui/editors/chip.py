"""A label as a button, with its key and its colour."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton

from annotool.gui.editors.colours import ink_on
from annotool.gui.theme import theme, tint

_PADDING = 6
_LONGEST_NAME = 360
_LONGEST_MEANING = 30


class Chip(QAbstractButton):
    """It paints its own name, so that no character of it is taken for markup or a mnemonic."""

    def __init__(
        self, name: str, key: str, colour: Callable[[], QColor], meaning: str = ""
    ) -> None:
        """A label that is its own key, as a grade is, shows a short `meaning` beside it."""
        super().__init__()
        self.name, self.key = name, key
        self._words = meaning if name == key and 0 < len(meaning) <= _LONGEST_MEANING else name
        self._colour = colour
        self._aimed_at = False
        self.setCheckable(True)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def set_aimed_at(self, aimed_at: bool) -> None:
        """Show that Enter would choose this one."""
        if aimed_at != self._aimed_at:
            self._aimed_at = aimed_at
            self.update()

    def sizeHint(self) -> QSize:
        height = self.fontMetrics().height() + 2 * _PADDING + 2
        if self._words == self.key:
            return QSize(round(1.5 * height), height)
        name = self.fontMetrics().horizontalAdvance(self._caption())
        return QSize(round(self._cap().right()) + name + 3 * _PADDING, height)

    def nextCheckState(self) -> None:
        """The editor decides what is ticked."""

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second click of a pair would label an item that nobody has read."""

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, colour, checked = theme().colours, self._colour(), self.isChecked()
        lit = self._aimed_at or (self.underMouse() and self.isEnabled())
        ink = ink_on(colour) if checked else self.palette().text().color()
        edge = colour if lit or checked else QColor(colours.strong_border)
        area, centred = QRectF(self.rect()), Qt.AlignmentFlag.AlignCenter
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.text), 2) if self._aimed_at else QPen(edge, 1))
            painter.setBrush(colour if checked else tint(colour, 0.7 if lit else 0))
            painter.drawRoundedRect(area.adjusted(1.5, 1.5, -1.5, -1.5), 7, 7)
            if self._words != self.key:
                cap = QColor(colours.surface) if checked else colour
                self._paint_cap(painter, cap if self.isEnabled() else ink)
                area.setLeft(self._cap().right() - 2)
            painter.setPen(ink)
            painter.drawText(area, centred, self._caption())

    def _paint_cap(self, painter: QPainter, colour: QColor) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(self._cap(), 4, 4)
        painter.setPen(ink_on(colour))
        painter.drawText(self._cap(), Qt.AlignmentFlag.AlignCenter, self.key.upper())

    def _caption(self) -> str:
        name = " ".join(self._words.split())
        return self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, _LONGEST_NAME)

    def _cap(self) -> QRectF:
        """The key on a square of the label's colour; with no key, a stripe of it."""
        side = self.fontMetrics().height() + 2
        return QRectF(_PADDING, _PADDING, side if self.key else _PADDING, side)
