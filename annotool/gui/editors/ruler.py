"""A scale to point at. Unlike a slider it starts with no position, so it suggests none."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from annotool.gui.editors.colours import sheer
from annotool.kinds.cells import number_text
from annotool.model.task import Scale

_INSET = 28
_TRACK = 12
_MOST_TICKS = 12


class Ruler(QWidget):
    pointed_at = Signal(float)

    def __init__(self, scale: Scale) -> None:
        super().__init__()
        self._scale = scale
        self._number: float | None = None
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(f"Scale from {number_text(scale.low)} to {number_text(scale.high)}")

    def set_number(self, number: float | None) -> None:
        self._number = number
        self.update()

    def point_of(self, number: float) -> QPointF:
        share = (number - self._scale.low) / (self._scale.high - self._scale.low)
        return QPointF(_INSET + share * (self.width() - 2 * _INSET), _TRACK)

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 2 * _TRACK + self.fontMetrics().height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        share = (event.position().x() - _INSET) / (self.width() - 2 * _INSET)
        self.pointed_at.emit(self._scale.low + share * (self._scale.high - self._scale.low))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        low, high, palette = self._scale.low, self._scale.high, self.palette()
        steps = round((high - low) / self._scale.step) if self._scale.step else 10
        parts = next(
            n for n in (steps, 10, 8, 6, 5, 4, 3, 2, 1) if 0 < n <= _MOST_TICKS and steps % n == 0
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(sheer(palette.text().color(), 0.25), 4, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(self.point_of(low), self.point_of(high))
            painter.setPen(palette.placeholderText().color())
            for tick in (low + (high - low) * n / parts for n in range(parts + 1)):
                point = self.point_of(tick)
                painter.drawLine(point + QPointF(0, 4), point + QPointF(0, 8))
                below = QRectF(point.x() - 50, 2 * _TRACK - 2, 100, self.height())
                painter.drawText(below, Qt.AlignmentFlag.AlignHCenter, number_text(round(tick, 6)))
            if self._number is not None:
                painter.setPen(QPen(palette.base(), 2))
                painter.setBrush(palette.highlight())
                painter.drawEllipse(self.point_of(self._number), 9, 9)
