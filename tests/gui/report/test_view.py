import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from annotool.gui.browsing import ItemsDialog
from annotool.gui.report import ReportView
from annotool.gui.widgets import Text
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.selection import Selection
from annotool.reports.blocks import Cell, Chart, Figure, Figures, Matrix, Section, Series, Table
from tests.gui.driving import (
    cells,
    click,
    click_cell,
    named,
    open_tab,
    press,
    settle,
    shown,
    trigger,
    words,
)
from tests.gui.studies import label_study
from tests.reports.showcase import AWKWARD, HEADLINE, MATRIX, TABLE, Showcase


def items_at(*indexes):
    return Selection(f"items {indexes}", np.array(indexes))


@pytest.fixture
def report(project, open_page):
    """Shows these blocks, in a report view on an open project."""
    page = open_page(label_study(project), "items")
    page.browser.parent().hide()

    def show(*blocks, detail=None):
        page.body.addWidget(view := ReportView(page.workspace, detail), 1)
        view.load(lambda project, progress: Showcase(blocks))
        settle()
        return view

    return show


def listed_ids(view):
    [dialog] = shown(view.window(), ItemsDialog)
    ids = [row[0] for row in cells(dialog.browser.table)]
    click(dialog, "Close")
    return ids


def test_figures_notices_and_tables_are_shown(report):
    view = report(HEADLINE, TABLE)
    for text in ("0.241\n95% [0.220, 0.260]", "no item has two answers.", "given <twice>."):
        assert text in words(view)
    assert cells(named(view, "By label"))[0] == ["<s>R&D</s>", "0.241 [0.220, 0.262]", "12,000"]


def test_a_table_sorts_by_number_and_copies_as_it_is_sorted(report):
    table = named(report(TABLE), "By label")
    header = table.horizontalHeader()
    QTest.mouseClick(
        header.viewport(), Qt.LeftButton, pos=QPoint(header.sectionPosition(1) + 20, 9)
    )
    settle()
    assert [row[0] for row in cells(table)] == [AWKWARD[n] for n in (1, 0, 4, 3, 2)]
    click_cell(table, 3, 0)
    press(table, "Ctrl+C")
    assert table.current_row == 3
    assert QApplication.clipboard().text() == "Label\tKappa\tItems\n'=1+1\t1.000\t"


def test_a_cell_opens_its_items_also_after_sorting(report):
    view = report(Table("T", ["n"], [[Cell(2, items_at(0, 2))], [Cell(1, items_at(1))]]))
    named(view, "T").horizontalHeader().setSortIndicator(0, Qt.AscendingOrder)
    settle()
    click_cell(named(view, "T"), 1, 0)
    assert listed_ids(view) == ["a", "c"]


def test_a_heat_map_opens_the_items_of_a_cell_by_mouse_and_by_key(report):
    view = report(replace(MATRIX, select=items_at))
    heat_map = named(view, "Confusion")
    click_cell(heat_map, 2, 0)
    assert listed_ids(view) == ["c", "a"]
    press(heat_map, "Right")
    press(heat_map, "Return")
    assert listed_ids(view) == ["c", "b"]


def test_the_overview_of_a_large_matrix_has_every_cell_in_sight(report):
    names = [f"w{n}" for n in range(150)]
    view = report(Matrix("Pairs", "a", "b", names, names, np.eye(150)))
    click(view, "Overview")
    heat_map = named(view, "Pairs")
    picture = heat_map.viewport().grab().toImage()
    corner, off = (heat_map.visualRect(heat_map.model().index(149, n)).center() for n in (149, 0))
    assert picture.rect().contains(corner)
    assert picture.pixelColor(corner).lightness() < picture.pixelColor(off).lightness() - 50


def test_a_bar_opens_its_items(report):
    view = report(Chart("Shares", "bars", "x", "y", [Series("s", "pq", [1, 1], select=items_at)]))
    chart = named(view, "Shares")
    QTest.mouseClick(chart, Qt.LeftButton, pos=QPoint(chart.width() // 2, chart.height() // 6))
    settle()
    assert listed_ids(view) == ["a"]


def test_a_page_can_supply_the_items_and_their_detail(report):
    view = report(detail=lambda item: Text(f"my view of {item.id}"))
    view.items = Items(["p", "q"])
    view.show_result(Showcase((Figures([Figure("Wrong", 1, selection=items_at(1))]),)))
    settle()
    QTest.mouseClick(named(view, "Wrong"), Qt.LeftButton)
    settle()
    assert "my view of q" in words(view.window())
    assert listed_ids(view) == ["q"]


def test_the_chosen_tab_outlives_a_new_result(report):
    view = report(HEADLINE)
    view.add_tab("Mine", Text("my own tab"))
    open_tab(view, "Mine")
    view.show_result(Showcase())
    assert "my own tab" in words(view)


def test_a_slow_tab_can_be_stopped_and_started_again(report, qtbot, monkeypatch):
    def prepare(progress):
        while not finished.wait(0.001):
            progress("Resampling")

    finished, view = threading.Event(), report()
    slow = Section("Slow", lambda: [HEADLINE], prepare=prepare)
    monkeypatch.setattr(Showcase, "sections", lambda result: [slow])
    view.show_result(Showcase())
    qtbot.waitUntil(lambda: "Resampling…" in words(view))
    click(view, "Stop")
    finished.set()
    click(view, "Start again")
    assert "0.241" in words(view)


def test_a_refusal_replaces_the_old_figures(report):
    def refuse(project, progress):
        raise InputError("no_gold", "There is no gold yet.")

    view = report(HEADLINE)
    view.load(refuse)
    settle()
    assert "There is no gold yet." in words(view)
    assert "0.241" not in words(view)


def test_a_result_and_a_block_are_saved_and_copied(report, user, tmp_path):
    view = report(TABLE)
    user.picks(tmp_path / "all")
    trigger(named(view, "Save"), "Tables as Markdown…")
    assert "0.241 [0.220, 0.262]" in (tmp_path / "all.md").read_text(encoding="utf-8")
    user.picks(tmp_path / "one.csv")
    trigger(named(view, "Copy or save By label"), "Save as CSV…")
    assert "0.24138" in (tmp_path / "one.csv").read_text(encoding="utf-8")
    trigger(named(view, "Copy or save By label"), "Copy as LaTeX")
    assert r"\toprule" in QApplication.clipboard().text()


def test_files_that_the_dialog_did_not_name_are_not_replaced_unasked(report, user, tmp_path):
    (kept := tmp_path / "out.by-label.csv").write_text("mine")
    user.picks(tmp_path / "out.csv")
    user.cancels()
    trigger(named(report(TABLE, MATRIX), "Save"), "Tables as CSV…")
    assert kept.read_text() == "mine"
