"""Where a chart's bars and points lie. The window uses this without loading matplotlib."""

import numpy as np

from annotool.model.selection import Selection
from annotool.reports.blocks import Chart, Series

MAX_BARS = 30
# The share of a row's height that its bars take.
ROW_FILL = 0.76


def selection_at(chart: Chart, x: float | None, y: float | None) -> Selection | None:
    """The items behind a mouse event's `xdata` and `ydata`, which are None off the axes."""
    if x is None or y is None:
        return None
    found = bar_at(chart, y) if chart.style == "bars" else point_at(chart, x, y)
    if found is None:
        return None
    number, position = found
    select = chart.series[number].select
    return select(position) if select else None


def bar_at(chart: Chart, y: float) -> tuple[int, int] | None:
    """The number of the series, and the position in it, of the bar at this height."""
    row, names = round(y), bar_names(chart)[:MAX_BARS]
    share = (y - row) / ROW_FILL + 0.5
    if not (0 <= row < len(names) and 0 <= share < 1):
        return None
    number = int(share * len(chart.series))
    own = [str(name) for name in chart.series[number].x]
    return (number, own.index(names[row])) if names[row] in own else None


def bar_names(chart: Chart) -> list[str]:
    return list(dict.fromkeys(str(name) for series in chart.series for name in series.x))


def point_at(chart: Chart, x: float, y: float) -> tuple[int, int] | None:
    """The number of the series, and the position in it, of the point nearest along the x axis."""
    names = step_names(chart)
    nearest = []
    for number, series in enumerate(chart.series):
        if len(series.x):
            gaps = np.abs(x_positions(series, names) - x)
            point = int(gaps.argmin())
            nearest.append((gaps[point], abs(series.y[point] - y), number, point))
    return min(nearest)[2:] if nearest else None


def step_names(chart: Chart) -> list[str]:
    """The steps of an axis of words, such as dates."""
    return list(dict.fromkeys(x for line in chart.series for x in line.x if isinstance(x, str)))


def x_positions(series: Series, names: list[str]) -> np.ndarray:
    return np.array([names.index(str(x)) for x in series.x] if names else series.x, dtype=float)
