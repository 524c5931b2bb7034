"""A matrix as coloured cells."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from annotool.reports.blocks import Matrix
from annotool.reports.charts.lettering import label, lettering
from annotool.reports.charts.theme import Theme
from annotool.reports.content import matrix_text
from annotool.reports.excerpts import shades

_MOST_NAMES = 40
_MOST_WRITTEN_CELLS = 14
_LONGEST_NAME = 20
_STRONG_SHADE = 0.7


def heat_map_height(matrix: Matrix) -> float:
    return min(7.5, 1.6 + 0.4 * len(matrix.rows))


def draw_heat_map(axes: Axes, matrix: Matrix, theme: Theme) -> tuple[str, str]:
    """Returns the titles of the horizontal and the vertical axis."""
    if not matrix.cells.size:
        return matrix.column_axis, matrix.row_axis
    scale = LinearSegmentedColormap.from_list("", [theme.colour(4), theme.paper, theme.colour(0)])
    strength = shades(matrix)
    axes.imshow(strength, cmap=scale, vmin=-1, vmax=1, aspect="auto", interpolation="nearest")
    if max(matrix.cells.shape) <= _MOST_WRITTEN_CELLS:
        for (row, column), number in np.ndenumerate(matrix.cells):
            ink = theme.paper if abs(strength[row, column]) > _STRONG_SHADE else theme.ink
            style = lettering([], ink, 8)
            axes.text(column, row, matrix_text(number.item()), ha="center", va="center", **style)
    else:
        _add_key(axes, matrix, theme)
    for axis, names in ((axes.xaxis, matrix.columns), (axes.yaxis, matrix.rows)):
        ticks = range(0, len(names), -(-len(names) // _MOST_NAMES))
        labels = [label(names[tick], _LONGEST_NAME) for tick in ticks]
        axis.set_ticks(ticks, labels, **lettering(labels, theme.ink, 8))
    if len(matrix.columns) * max(map(len, matrix.columns)) > 60:
        for text in axes.get_xticklabels():
            text.set(rotation=45, horizontalalignment="right", rotation_mode="anchor")
    return matrix.column_axis, matrix.row_axis


def _add_key(axes: Axes, matrix: Matrix, theme: Theme) -> None:
    cells = np.nan_to_num(matrix.cells)
    largest = float(np.abs(cells).max(initial=1))
    [image] = axes.images
    image.set(data=cells, clim=(-largest, largest))
    key = axes.figure.colorbar(image, ax=axes, shrink=0.6)
    key.ax.set_ylim(min(0.0, cells.min()), largest)
    key.ax.tick_params(labelcolor=theme.faint, labelsize=8, length=0)
    key.ax.set_frame_on(False)
