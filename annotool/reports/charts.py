"""Charts and heat maps. One matplotlib figure serves the window, the report and the files."""

import io
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, FontProperties, findfont, fontManager, get_font
from matplotlib.patches import Patch
from matplotlib.text import Text

from annotool.model.messages import shortened
from annotool.reports.blocks import Chart, Matrix
from annotool.reports.chart_layout import MAX_BARS, ROW_FILL, bar_names, step_names, x_positions
from annotool.reports.content import matrix_text
from annotool.reports.excerpts import shades

_ACCENTS = ("#E69F00", "#009E73", "#CC79A7", "#D55E00")

# It comes with matplotlib, so charts look the same on every machine.
_FIRST_CHOICE = "DejaVu Sans"
_REGULAR = 400

_MAX_BAR_NAME = 32

LINES_HEIGHT = 3.3
_DASHES = ("solid", "dashed", "dashdot", "dotted")
_MAX_DOTS = 30
_MAX_NAMED_TICKS = 6

_MAX_NAMES = 40
_MAX_WRITTEN_CELLS = 14
_MAX_NAME_LENGTH = 20
_STRONG_SHADE = 0.7

_WIDTH = 7.0
_LEGEND_COLUMNS = 3
_LEGEND_ROW_HEIGHT = 0.24
# What is left for an axis's title, beside the other axis and the legend.
_SHARE_ACROSS = 0.6
_ABOVE_AND_BELOW = 0.7
_SHORTEST_LINE = 8
_POINTS = 72

_DOTS_PER_INCH = 200
_WITHOUT_DATES: dict[str, dict[str, Any]] = {
    "png": {"Software": None},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
}


@dataclass(frozen=True)
class Theme:
    paper: str
    ink: str
    faint: str
    grid: str
    series: tuple[str, ...]

    def colour(self, number: int) -> str:
        return self.series[number % len(self.series)]


LIGHT = Theme("#ffffff", "#1b2230", "#5b6577", "#e0e3e9", ("#0072B2", *_ACCENTS, "#56B4E9"))
DARK = Theme("#1e2128", "#e6e8ee", "#9ba3b3", "#2d313b", ("#56B4E9", *_ACCENTS, "#F0E442"))


def label(text: str, longest: int = 90) -> str:
    """One short line, with a mark in place of what no installed font can draw."""
    text = shortened(" ".join(text.split()), longest)
    return "".join(character if _family_for(character) else "\ufffd" for character in text)


def text_style(labels: Iterable[str], colour: str, size: float = 9) -> dict[str, Any]:
    """The text properties that draw these labels."""
    needed = {_family_for(character) or _FIRST_CHOICE for text in labels for character in text}
    families = [_FIRST_CHOICE, *sorted(needed - {_FIRST_CHOICE})]
    return {"fontfamily": families, "fontsize": size, "color": colour, "parse_math": False}


@cache
def _family_for(character: str) -> str | None:
    if character.isprintable():
        for family in _families():
            if _draws(family, character):
                return family
    return None


def _draws(family: str, character: str) -> bool:
    # Looking a family up is slow, so its listed file is tried first.
    return bool(
        get_font(_families()[family].fname).get_char_index(ord(character))
        and get_font(findfont(FontProperties(family=[family]))).get_char_index(ord(character))
    )


@cache
def _families() -> dict[str, FontEntry]:
    """The upright fonts, those without serifs first."""
    fonts = [
        font
        for font in fontManager.ttflist
        if (font.style, font.weight) == ("normal", _REGULAR) and "Last Resort" not in font.name
    ]
    fonts.sort(key=lambda font: (font.name != _FIRST_CHOICE, "Sans" not in font.name, font.name))
    return {font.name: font for font in fonts}


def bars_height(chart: Chart) -> float:
    rows = min(len(bar_names(chart)), MAX_BARS)
    return 0.9 + rows * (0.12 + 0.1 * len(chart.series))


def draw_bars(axes: Axes, chart: Chart, theme: Theme) -> tuple[str, str]:
    """Returns the titles of the horizontal and the vertical axis."""
    names = bar_names(chart)
    row_of = {name: row for row, name in enumerate(names[:MAX_BARS])}
    thickness = ROW_FILL / max(1, len(chart.series))
    for number, series in enumerate(chart.series):
        shown = [n for n, name in enumerate(series.x) if str(name) in row_of]
        rows = np.array([row_of[str(series.x[n])] for n in shown])
        middles = rows - ROW_FILL / 2 + thickness * (number + 0.5)
        lengths = np.asarray(series.y, dtype=float)[shown]
        axes.barh(middles, lengths, thickness, color=theme.colour(number), zorder=2)
        if series.low is not None and series.high is not None:
            low, high = (np.asarray(end, dtype=float)[shown] for end in (series.low, series.high))
            axes.hlines(middles, low, high, color=theme.ink, linewidth=1.1, zorder=3)
    labels = [label(name, _MAX_BAR_NAME) for name in row_of]
    axes.set_yticks(range(len(labels)), labels, **text_style(labels, theme.ink))
    axes.set_ylim(max(1, len(labels)) - 0.4, -0.6)
    axes.axvline(0, color=theme.faint, linewidth=0.8, zorder=3)
    axes.grid(axis="x", color=theme.grid)
    cut = f" (first {len(labels)} of {len(names):,})" if len(labels) < len(names) else ""
    return chart.y_axis, chart.x_axis + cut


def draw_lines(axes: Axes, chart: Chart, theme: Theme) -> tuple[str, str]:
    """Returns the titles of the horizontal and the vertical axis."""
    names = step_names(chart)
    for number, series in enumerate(chart.series):
        x, colour = x_positions(series, names), theme.colour(number)
        axes.plot(
            x,
            np.asarray(series.y, dtype=float),
            color=colour,
            linestyle=_DASHES[number % len(_DASHES)],
            linewidth=1.8,
            marker="o" if len(x) <= _MAX_DOTS else "",
            markersize=4,
        )
        if series.low is not None and series.high is not None:
            low, high = (np.asarray(end, dtype=float) for end in (series.low, series.high))
            axes.fill_between(x, low, high, color=colour, alpha=0.16, linewidth=0)
    if names:
        ticks = range(0, len(names), -(-len(names) // _MAX_NAMED_TICKS))
        # A time goes under its date.
        labels = [textwrap.fill(label(names[tick], 24), 14) for tick in ticks]
        axes.set_xticks(ticks, labels, **text_style(labels, theme.faint))
    if chart.marker is not None:
        axes.axvline(chart.marker, color=theme.ink, linestyle="dotted", linewidth=1.2)
    # Without zero on the axis, a wobble in the third decimal looks like a trend.
    axes.update_datalim([(0, 0)], updatex=False)
    axes.autoscale_view()
    axes.grid(color=theme.grid)
    return chart.x_axis, chart.y_axis


def heat_map_height(matrix: Matrix) -> float:
    return min(7.5, 1.6 + 0.4 * len(matrix.rows))


def draw_heat_map(axes: Axes, matrix: Matrix, theme: Theme) -> tuple[str, str]:
    """Returns the titles of the horizontal and the vertical axis."""
    if not matrix.cells.size:
        return matrix.column_axis, matrix.row_axis
    scale = LinearSegmentedColormap.from_list("", [theme.colour(4), theme.paper, theme.colour(0)])
    strength = shades(matrix)
    axes.imshow(strength, cmap=scale, vmin=-1, vmax=1, aspect="auto", interpolation="nearest")
    if max(matrix.cells.shape) <= _MAX_WRITTEN_CELLS:
        for (row, column), number in np.ndenumerate(matrix.cells):
            ink = theme.paper if abs(strength[row, column]) > _STRONG_SHADE else theme.ink
            style = text_style([], ink, 8)
            axes.text(column, row, matrix_text(number.item()), ha="center", va="center", **style)
    else:
        _add_key(axes, matrix, theme)
    for axis, names in ((axes.xaxis, matrix.columns), (axes.yaxis, matrix.rows)):
        ticks = range(0, len(names), -(-len(names) // _MAX_NAMES))
        labels = [label(names[tick], _MAX_NAME_LENGTH) for tick in ticks]
        axis.set_ticks(ticks, labels, **text_style(labels, theme.ink, 8))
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


def chart_height(block: Chart | Matrix) -> float:
    """In inches."""
    if isinstance(block, Matrix):
        return heat_map_height(block)
    legend_rows = -(-len(block.series) // _LEGEND_COLUMNS) if len(block.series) > 1 else 0
    plot = bars_height(block) if block.style == "bars" else LINES_HEIGHT
    return plot + legend_rows * _LEGEND_ROW_HEIGHT


def draw(block: Chart | Matrix, *, dark: bool = False, figure: Figure | None = None) -> Figure:
    """Draw on a new figure, or afresh on `figure`. The title and the caption are the caller's."""
    theme = DARK if dark else LIGHT
    figure = figure or Figure(figsize=(_WIDTH, chart_height(block)))
    figure.clear()
    figure.set(facecolor=theme.paper, layout_engine="constrained")
    axes = figure.add_subplot(frame_on=False, axisbelow=True)
    axes.tick_params(length=0, labelsize=9, labelcolor=theme.faint, pad=5)
    if isinstance(block, Matrix):
        titles = draw_heat_map(axes, block, theme)
    else:
        titles = (draw_bars if block.style == "bars" else draw_lines)(axes, block, theme)
        if len(block.series) > 1:
            _add_legend(figure, block, theme)
    for axis, title in zip((axes.xaxis, axes.yaxis), map(label, titles), strict=True):
        axis.set_label_text(title, **text_style([title], theme.faint))
        axis.get_offset_text().set_color(theme.faint)
    _wrap(axes.xaxis.label, figure.get_figwidth() * _SHARE_ACROSS)
    _wrap(axes.yaxis.label, figure.get_figheight() - _ABOVE_AND_BELOW)
    return figure


def _wrap(title: Text, inches: float) -> None:
    """Break an axis's title into lines of that length, so that the figure's edge cuts none off."""
    words, length = title.get_text(), max(title.get_window_extent(dpi=_POINTS).size) / _POINTS
    if length > inches:
        width = max(int(len(words) * inches / length), _SHORTEST_LINE)
        title.set_text("\n".join(textwrap.wrap(words, width)))


def _add_legend(figure: Figure, chart: Chart, theme: Theme) -> None:
    bars = [Patch(color=theme.colour(number)) for number in range(len(chart.series))]
    marks = bars if chart.style == "bars" else figure.axes[0].lines[: len(chart.series)]
    names = [label(series.name, 26) for series in chart.series]
    legend = figure.legend(
        marks, names, loc="outside upper center", ncols=_LEGEND_COLUMNS, frameon=False, fontsize=9
    )
    for text in legend.get_texts():
        text.set(**text_style(names, theme.ink))


def chart_bytes(block: Chart | Matrix, format: str) -> bytes:
    """`format` is "png", "svg" or "pdf"."""
    file = io.BytesIO()
    # The salt fixes the ids in an SVG. Publishers refuse the Type 3 fonts of a default PDF.
    with matplotlib.rc_context({"svg.hashsalt": "annotool", "pdf.fonttype": 42}):
        figure = draw(block)
        figure.savefig(file, format=format, dpi=_DOTS_PER_INCH, metadata=_WITHOUT_DATES[format])
    return file.getvalue()
