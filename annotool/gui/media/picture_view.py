"""The view of one picture, which fits its room and zooms."""

from __future__ import annotations

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from annotool.gui.key_names import with_keys
from annotool.gui.language import tr
from annotool.gui.media.base import MediaView
from annotool.gui.media.loading import MediaLoader
from annotool.gui.media.picture import Picture
from annotool.gui.widgets import STRETCH, IconButton, Text, column, row

ZOOM_STEP = 1.5

# A small picture grows by at most this much to fit.
_MAX_FIT = 2.5
_MAX_SCALE = 16
_MIN_HEIGHT = 170
_MAX_SHARE_OF_WINDOW = 0.55
_WHEEL_NOTCH = 120


class PictureArea(QWidget):
    scaled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.picture: Picture | None = None
        # 1 fits the area.
        self.zoom = 1.0
        # The place that is in the middle, in the picture's pixels.
        self._centre = QPointF()
        self._grip = QPointF()
        self.setAccessibleName(tr("Picture"))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    @property
    def scale(self) -> float:
        """Pixels on screen for each of the picture's."""
        size = self.picture.size if self.picture else self.size()
        return self.zoom * min(self.width() / size.width(), self.height() / size.height(), _MAX_FIT)

    def show_picture(self, picture: Picture | None) -> None:
        self.picture, self.zoom = picture, 1.0
        if picture:
            self._centre = QPointF(picture.size.width(), picture.size.height()) / 2
            self.updateGeometry()
        self._changed()

    def zoom_by(self, factor: float, around: QPointF | None = None) -> None:
        """The place under `around` stays where it is. A `factor` of 0 fits the picture again."""
        before = self.scale
        if not (self.picture and before):
            return
        self.zoom = max(1.0, self.zoom * min(factor, _MAX_SCALE / before))
        if around is not None:
            self._centre += (around - QRectF(self.rect()).center()) * (1 / before - 1 / self.scale)
        self.updateGeometry()
        self._changed()

    def move_by(self, distance: QPointF) -> None:
        if self.picture and self.scale:
            self._centre -= distance / self.scale
            self._changed()

    def sizeHint(self) -> QSize:
        if self.picture is None:
            return self.size()
        size = self.picture.size
        wanted = size.height() * self.zoom * min(self.width() / size.width(), _MAX_FIT)
        return QSize(1, round(min(wanted, self.window().height() * _MAX_SHARE_OF_WINDOW)) or 1)

    def minimumSizeHint(self) -> QSize:
        return QSize(1, min(self.sizeHint().height(), _MIN_HEIGHT))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.updateGeometry()
        self._changed()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / _WHEEL_NOTCH), event.position())
        elif self.zoom > 1:
            self.move_by(QPointF(event.angleDelta()) / 2)
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.move_by(event.position() - self._grip)
        self._grip = event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()
        self.zoom_by(0 if self.zoom > 1 else ZOOM_STEP**2, event.position())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.picture is None:
            return
        corner = QRectF(self.rect()).center() - self._centre * self.scale
        place = QRectF(corner, QSizeF(self.picture.size) * self.scale)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            # Black ink on a clear ground must show in the dark theme too.
            painter.fillRect(place, Qt.GlobalColor.white)
            painter.drawImage(place, self.picture.copy_for(place.width() * self.devicePixelRatio()))

    def _changed(self) -> None:
        if self.picture and self.scale:
            size, seen = self.picture.size, QSizeF(self.size()) / self.scale
            self._centre = QPointF(
                _within(self._centre.x(), size.width(), seen.width()),
                _within(self._centre.y(), size.height(), seen.height()),
            )
        self.setCursor(
            Qt.CursorShape.OpenHandCursor if self.zoom > 1 else Qt.CursorShape.ArrowCursor
        )
        self.update()
        self.scaled.emit()


def _within(centre: float, length: float, seen: float) -> float:
    """The nearest centre at which no more than needed is left empty."""
    return length / 2 if seen >= length else min(max(centre, seen / 2), length - seen / 2)


class PictureView(MediaView):
    def __init__(self, loader: MediaLoader) -> None:
        super().__init__(loader)
        self.area = area = PictureArea()
        self._scale = Text(role="caption")
        buttons = (
            IconButton(
                "magnifying-glass-minus", with_keys(tr("Zoom out"), "Ctrl+Shift+L"), self.zoom_out
            ),
            IconButton("magnifying-glass-plus", with_keys(tr("Zoom in"), "Ctrl+L"), self.zoom_in),
            IconButton("corners-in", tr("Fit the picture"), lambda: area.zoom_by(0)),
        )
        for button in buttons:
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.scaled.connect(self._show_scale)
        controls = row(STRETCH, self._scale, 4, *buttons, gap=0)
        self.setLayout(column((area, 1), controls, self.problem, gap=2))

    def zoom_in(self) -> None:
        self.area.zoom_by(ZOOM_STEP)

    def zoom_out(self) -> None:
        self.area.zoom_by(1 / ZOOM_STEP)

    def _show(self, decoded: Picture | None) -> None:
        self.area.show_picture(decoded)

    def _show_scale(self) -> None:
        self._scale.setText(f"{self.area.scale:.0%}" if self.area.picture else "")
