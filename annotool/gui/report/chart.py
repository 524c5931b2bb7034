"""A chart, drawn by matplotlib off the UI thread and shown as a picture."""

from __future__ import annotations

from threading import Lock
from typing import TYPE_CHECKING

from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from annotool.gui.jobs import Runner
from annotool.gui.theme import theme
from annotool.gui.widgets import set_tip
from annotool.model.selection import Selection
from annotool.reports.blocks import Chart

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DOTS_PER_INCH = 96
_USUAL_HEIGHT = 240
_LEAST_WIDTH = 320
_PAUSE_MS = 120

# matplotlib's settings and fonts are shared by all its figures.
_drawing = Lock()


class ChartView(QWidget):
    selection_opened = Signal(Selection)

    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self._chart = chart
        self._figure: Figure | None = None
        self._image = QImage()
        self._runner = Runner(self)
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._draw)
        self.setAccessibleName(chart.title)
        self.setMouseTracking(True)
        self.setMinimumWidth(_LEAST_WIDTH)
        self.setFixedHeight(_USUAL_HEIGHT)
        theme().changed.connect(self._draw)

    def show_chart(self, chart: Chart) -> None:
        """The old picture stays until the new one is drawn."""
        self._chart = chart
        self._pause.start(_PAUSE_MS)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._pause.start(_PAUSE_MS if self._figure else 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._image)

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
        self._runner.start(lambda _: _drawn(chart, pixels, dots, dark), self._show)

    def _show(self, drawn: tuple[Figure, QImage]) -> None:
        self._figure, self._image = drawn
        self._image.setDevicePixelRatio(self.devicePixelRatioF())
        self.setFixedHeight(round(self._image.deviceIndependentSize().height()))
        self.update()

    def _selection_at(self, point: QPointF) -> Selection | None:
        if self._figure is None:
            return None
        from annotool.reports.charts import selection_at

        axes, ratio = self._figure.axes[0], self._image.devicePixelRatio()
        x, y = point.x() * ratio, self._image.height() - point.y() * ratio
        if not axes.bbox.contains(x, y):
            return None
        return selection_at(self._chart, *map(float, axes.transData.inverted().transform((x, y))))


def _drawn(chart: Chart, pixels: float, dots: float, dark: bool) -> tuple[Figure, QImage]:
    with _drawing:
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        from annotool.reports.charts import chart_height, draw

        canvas = FigureCanvasAgg(Figure((pixels / dots, chart_height(chart)), dots))
        draw(chart, dark=dark, figure=canvas.figure).set_facecolor("none")
        buffer, (width, height) = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    return canvas.figure, QImage(buffer, width, height, QImage.Format.Format_RGBA8888).copy()
