"""A chart, drawn by matplotlib in the worker and shown as a picture."""

from dataclasses import replace

from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from annotool.gui.jobs import Runner, worker
from annotool.gui.theme import theme
from annotool.gui.widgets import set_tip
from annotool.model.selection import Selection
from annotool.reports.blocks import Chart
from annotool.reports.chart_layout import selection_at
from annotool.reports.pictures import Picture, picture_of

_DOTS_PER_INCH = 96
_USUAL_HEIGHT = 240
_MIN_WIDTH = 320
_PAUSE_MS = 120


class ChartView(QWidget):
    selection_opened = Signal(Selection)

    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self._chart = chart
        self._picture: Picture | None = None
        self._image = QImage()
        self._runner = Runner(self)
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._draw)
        self.setAccessibleName(chart.title)
        self.setMouseTracking(True)
        self.setMinimumWidth(_MIN_WIDTH)
        self.setFixedHeight(_USUAL_HEIGHT)
        theme().changed.connect(self._draw)

    def show_chart(self, chart: Chart) -> None:
        """The old picture stays until the new one is drawn."""
        self._chart = chart
        self._pause.start(_PAUSE_MS)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._pause.start(_PAUSE_MS if self._picture else 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._picture:
                painter.drawImage(0, 0, self._image)
            else:
                painter.setPen(self.palette().placeholderText().color())
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Drawing…")

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        selection = self._selection_at(event.position())
        shape = Qt.CursorShape
        self.setCursor(shape.PointingHandCursor if selection else shape.ArrowCursor)
        set_tip(self, f"Click for the items: {selection.description}" if selection else "")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        selection = self._selection_at(event.position())
        if selection and event.button() == Qt.MouseButton.LeftButton:
            self.selection_opened.emit(selection)

    def _draw(self) -> None:
        chart, ratio, dark = self._chart, self.devicePixelRatioF(), theme().dark
        pixels, dots = self.width() * ratio, theme().scaled(_DOTS_PER_INCH) * ratio
        # The selections stay here: they may belong to this process.
        drawing = replace(chart, series=[replace(series, select=None) for series in chart.series])
        self._runner.start(
            lambda _: worker().call(picture_of, drawing, pixels, dots, dark), self._show
        )

    def _show(self, picture: Picture) -> None:
        self._picture = picture
        layout = picture.width, picture.height, QImage.Format.Format_RGBA8888
        self._image = QImage(picture.rgba, *layout).copy()
        self._image.setDevicePixelRatio(self.devicePixelRatioF())
        self.setFixedHeight(round(self._image.deviceIndependentSize().height()))
        self.update()

    def _selection_at(self, point: QPointF) -> Selection | None:
        ratio = self._image.devicePixelRatio()
        data = self._picture and self._picture.data_at(point.x() * ratio, point.y() * ratio)
        return selection_at(self._chart, *data) if data else None
