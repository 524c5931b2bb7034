"""A chart as pixels, which one process can draw and another show."""

from threading import Lock
from typing import NamedTuple

from annotool.reports.blocks import Chart

# matplotlib's settings and fonts are shared by all its figures.
_drawing = Lock()


class Picture(NamedTuple):
    rgba: bytes
    width: int
    height: int
    # Left, bottom, width and height of the plot: in pixels from the bottom left, and in data.
    plot: tuple[float, ...]
    data: tuple[float, ...]

    def data_at(self, x: float, y: float) -> tuple[float, float] | None:
        """The data under a pixel, counted from the top left. None outside the plot."""
        across = (x - self.plot[0]) / self.plot[2]
        up = (self.height - y - self.plot[1]) / self.plot[3]
        if not (0 <= across <= 1 and 0 <= up <= 1):
            return None
        return self.data[0] + across * self.data[2], self.data[1] + up * self.data[3]


def picture_of(chart: Chart, pixels: float, dots_per_inch: float, dark: bool) -> Picture:
    """The chart on a transparent background, `pixels` wide."""
    with _drawing:
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        from annotool.reports.charts import chart_height, draw

        figure = Figure((pixels / dots_per_inch, chart_height(chart)), dots_per_inch)
        canvas = FigureCanvasAgg(figure)
        draw(chart, dark=dark, figure=figure).set_facecolor("none")
        rgba, (width, height) = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    axes = figure.axes[0]
    plot, data = (tuple(map(float, box.bounds)) for box in (axes.bbox, axes.viewLim))
    return Picture(rgba, width, height, plot, data)
