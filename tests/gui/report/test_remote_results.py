"""Reports whose result stays in the worker."""

import os
import signal
from functools import partial

import numpy as np
import pytest

from annotool import Project
from annotool.gui.browsing import ItemsDialog
from annotool.gui.jobs import worker
from annotool.gui.report import ReportView
from annotool.model.selection import Selection
from annotool.reports.blocks import Cell, Table
from annotool.workflow.remote import ROWS_PER_CALL
from tests.gui.driving import cells, click, click_cell, named, open_tab, settle, shown, words
from tests.gui.studies import label_study
from tests.reports.showcase import Showcase
from tests.storage.conftest import server_url  # noqa: F401


def long_table(project, progress):
    rows = [[Cell(n, Selection(f"Row {n}", np.array([n % 3])))] for n in range(ROWS_PER_CALL + 2)]
    return Showcase((Table("Long", ["n"], rows),))


def die_once(project, progress, *, marker):
    if not marker.exists():
        marker.touch()
        os._exit(1)
    return Showcase()


@pytest.fixture
def view(project, open_page):
    page = open_page(label_study(project), "items")
    page.browser.parent().hide()
    page.body.addWidget(view := ReportView(page.workspace), 1)
    return view


def test_a_long_table_arrives_whole_with_its_items(view):
    view.compute(long_table)
    settle()
    table = named(view, "Long")
    assert [row[0] for row in cells(table)] == [f"{n:,}" for n in range(ROWS_PER_CALL + 2)]
    table.scrollToBottom()
    click_cell(table, ROWS_PER_CALL + 1, 0)
    [dialog] = shown(view.window(), ItemsDialog)
    assert [row[0] for row in cells(dialog.browser.table)] == ["abc"[(ROWS_PER_CALL + 1) % 3]]
    click(dialog, "Close")


def test_work_whose_worker_died_can_be_started_again(view, tmp_path):
    view.compute(partial(die_once, marker=tmp_path / "died"))
    settle()
    assert "stopped unexpectedly" in words(view)
    click(view, "Start again")
    assert "0.241" in words(view)


def test_a_result_that_died_with_the_worker_is_worked_out_again(project, open_page, qtbot):
    page = open_page(label_study(project), "agreement")
    os.kill(worker().pid, signal.SIGTERM)
    qtbot.waitUntil(lambda: worker().pid is None)
    open_tab(page, "Annotators")
    assert {row[0] for row in cells(named(page, "By annotator"))} == {"ann", "bob"}


def test_a_project_on_a_server_is_measured_and_closing_it_ends_the_worker(
    server_url,  # noqa: F811
    open_window,
):
    window = open_window(label_study(Project.create(server_url)), "agreement")
    assert "Items compared\n2" in words(window)
    window.close()
    assert worker().pid is None
