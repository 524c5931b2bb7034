"""Bars lie flat, so that long names stay readable. Name number n has the row at y = n."""

import numpy as np
from matplotlib.axes import Axes

from annotool.reports.blocks import Chart
from annotool.reports.charts.lettering import label, lettering
from annotool.reports.charts.theme import Theme

_MOST_BARS = 30
_ROW_FILL = 0.76
_LONGEST_NAME = 32


def bars_height(chart: Chart) -> float:
    rows = min(len(_names(chart)), _MOST_BARS)
    return 0.9 + rows * (0.12 + 0.1 * len(chart.series))


def draw_bars(axes: Axes, chart: Chart, theme: Theme) -> tuple[str, str]:
    """Returns the titles of the horizontal and the vertical axis."""
    names = _names(chart)
    row_of = {name: row for row, name in enumerate(names[:_MOST_BARS])}
    thickness = _ROW_FILL / max(1, len(chart.series))
    for number, series in enumerate(chart.series):
        shown = [n for n, name in enumerate(series.x) if str(name) in row_of]
        rows = np.array([row_of[str(series.x[n])] for n in shown])
        middles = rows - _ROW_FILL / 2 + thickness * (number + 0.5)
        lengths = np.asarray(series.y, dtype=float)[shown]
        axes.barh(middles, lengths, thickness, color=theme.colour(number), zorder=2)
        if series.low is not None and series.high is not None:
            low, high = (np.asarray(end, dtype=float)[shown] for end in (series.low, series.high))
            axes.hlines(middles, low, high, color=theme.ink, linewidth=1.1, zorder=3)
    labels = [label(name, _LONGEST_NAME) for name in row_of]
    axes.set_yticks(range(len(labels)), labels, **lettering(labels, theme.ink))
    axes.set_ylim(max(1, len(labels)) - 0.4, -0.6)
    axes.axvline(0, color=theme.faint, linewidth=0.8, zorder=3)
    axes.grid(axis="x", color=theme.grid)
    cut = f" (first {len(labels)} of {len(names):,})" if len(labels) < len(names) else ""
    return chart.y_axis, chart.x_axis + cut


def bar_at(chart: Chart, y: float) -> tuple[int, int] | None:
    """The number of the series, and the position in it, of the bar at this height."""
    row, names = round(y), _names(chart)[:_MOST_BARS]
    share = (y - row) / _ROW_FILL + 0.5
    if not (0 <= row < len(names) and 0 <= share < 1):
        return None
    number = int(share * len(chart.series))
    own = [str(name) for name in chart.series[number].x]
    return (number, own.index(names[row])) if names[row] in own else None


def _names(chart: Chart) -> list[str]:
    return list(dict.fromkeys(str(name) for series in chart.series for name in series.x))
