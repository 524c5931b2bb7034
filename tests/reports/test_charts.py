from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_hex

from annotool.reports.blocks import Chart, Matrix, Series
from annotool.reports.chart_layout import selection_at
from annotool.reports.charts import DARK, chart_bytes, draw
from tests.reports.showcase import BARS, LINES, MATRIX


def selectable(chart):
    series = [replace(s, select=lambda n, s=s: (s.name, s.x[n])) for s in chart.series]
    return replace(chart, series=series)


@pytest.mark.parametrize(
    ("format", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_a_file_has_the_same_bytes_each_time(format, start):
    image = chart_bytes(BARS, format)
    assert image.startswith(start)
    assert image == chart_bytes(BARS, format)


@pytest.mark.parametrize(
    "block",
    [
        MATRIX,
        Matrix("Empty", "a", "b", [], [], np.zeros((0, 0))),
        Chart("Empty", "bars", "", "", []),
        Chart(
            "Scripts",
            "bars",
            "",
            "",
            [Series("", ["😀\x00\U0010fffd", "ไทย", "W" * 400], [1, 2, 3])],
        ),
        Chart("Days", "lines", "", "", [Series("", ["$a^$", "月曜"], [1, np.nan])]),
    ],
    ids=lambda block: block.title,
)
def test_odd_blocks_draw_without_a_warning(block, caplog):
    figure = draw(block, dark=True)
    figure.draw_without_rendering()
    assert to_hex(figure.get_facecolor()) == DARK.paper
    assert not caplog.records


@pytest.mark.parametrize("field", ["preferred_language_of_the_customer", "顧客の希望する言語" * 3])
def test_a_long_axis_title_stays_whole_and_inside_the_figure(field):
    series = [Series(name, ["a", "b"], [1, 2]) for name in ("sample", "population")]
    figure = draw(Chart("Shares", "bars", field, "share of the items " * 4, series))
    figure.draw_without_rendering()
    [axes] = figure.axes
    assert len(axes.get_ylabel().replace("\n", "")) == len(field)
    for axis in (axes.xaxis, axes.yaxis):
        assert figure.bbox.count_contains(axis.label.get_window_extent().corners()) == 4


def test_a_click_on_each_bar_finds_that_bar():
    chart = selectable(BARS)
    for series, bars in zip(chart.series, draw(chart).axes[0].containers, strict=True):
        found = [selection_at(chart, 0.1, bar.get_y() + bar.get_height() / 2) for bar in bars]
        assert found == [(series.name, name) for name in series.x]


def test_a_click_beside_the_bars_finds_nothing():
    for y in (None, -2, 0.5, 0.2, 9):
        assert selection_at(selectable(BARS), 0.1, y) is None


def test_a_click_near_a_curve_finds_its_point():
    assert selection_at(selectable(LINES), 0.45, 0.55) == ("b", 0.5)


def test_a_cut_is_named_on_the_axis():
    names = [str(n) for n in range(500)]
    axes = draw(Chart("", "bars", "Label", "", [Series("", names, range(500))])).axes[0]
    assert axes.get_ylabel() == "Label (first 30 of 500)"
