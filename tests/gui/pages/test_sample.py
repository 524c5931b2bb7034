from functools import partial
from operator import attrgetter

import polars as pl
import pytest
import xlsxwriter
from PySide6.QtWidgets import QAbstractButton, QLineEdit

import annotool
from annotool.gui.report import ReportView
from annotool.gui.widgets import MenuButton
from tests.gui.driving import (
    choose,
    click,
    fill,
    named,
    pick_reading,
    settle,
    shown,
    trigger,
    words,
)

ROWS = [{"id": f"t{n}", "text": f"text {n}", "site": "ab"[n < 10]} for n in range(40)]


@pytest.fixture
def page(open_page, project):
    annotool.sample(ROWS, 40, into=project, name="all")
    return open_page(project, "sample")


def _read(result, attribute):
    """Of a result in the worker."""
    return result.call(attrgetter(attribute))


@pytest.fixture
def previewed(qtbot):
    def wait(page):
        qtbot.waitUntil(named(page, "Keep sample…", QAbstractButton).isEnabled, timeout=30_000)
        settle()
        return partial(_read, page.findChild(ReportView).result)

    return wait


def test_the_sample_that_is_kept_is_the_one_previewed(page, project, user, previewed):
    choose(page, "Method", "Stratified")
    choose(page, "Shares", "Equal")
    fill(page, "Size", "8")
    assert not named(page, "Keep sample…").isEnabled()
    preview = previewed(page)
    assert "20% of 40" in words(page)
    drawn = preview("indexes").tolist()
    assert sum(index < 10 for index in drawn) == 4
    assert project.samples.names == ["all"]
    user.enters("pilot")
    click(page, "Keep sample…")
    assert project.samples.get("pilot").items.tolist() == drawn
    choose(page, "Leave out", "pilot")
    assert previewed(page)("population") == 32


def test_only_the_methods_own_settings_are_shown(page, previewed):
    assert "Mean" not in [field.accessibleName() for field in shown(page, QLineEdit)]
    choose(page, "Method", "Normal")
    fill(page, "Mean", "6")
    design = previewed(page)("design")
    assert (design.by, design.mean) == ("length", 6)


def test_the_drawn_records_are_exported(page, user, tmp_path):
    user.picks(tmp_path / "drawn.csv")
    click(page, "Export records…")
    assert pl.read_csv(tmp_path / "drawn.csv").shape == (20, 3)


def test_a_kept_sample_is_removed_after_asking(page, project, user):
    user.confirms()
    click(page, "Remove")
    assert project.samples.names == []


def test_an_empty_project_is_filled_from_a_file(open_page, project, user, tmp_path, previewed):
    (tmp_path / "big.txt").write_text("".join(f"line {n}\n" for n in range(500)))
    page = open_page(project, "sample")
    assert "No items yet" in words(page)
    user.picks(tmp_path / "big.txt")
    click(page, "Draw from a file…")
    choose(page, "Method", "Reservoir")
    previewed(page)
    user.enters("first")
    click(page, "Keep sample…")
    assert (len(project.items), project.samples.get("first").population) == (100, 500)
    trigger(named(page, "From big.txt", MenuButton), "The project's items")
    assert previewed(page)("population") == 100


def test_handing_a_sample_out_assigns_its_items_only(project, open_page, user):
    annotool.sample(ROWS, 40, into=project, name="all")
    annotool.sample(project, 5, name="pilot")
    project.setup.add_task("tone", "category", ["calm", "angry"])

    def name_two(dialog):
        fill(dialog, "New annotators", "Ana, Bo")
        dialog.action_button.click()

    user.does(name_two)
    click(open_page(project, "sample"), "Assign…")
    assert project.desk("Ana").standing.total == 5


def test_a_workbook_with_two_sheets_is_asked_about(project, open_page, user, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "texts.xlsx") as book:
        for name, count in ("old", 3), ("new", 7):
            book.add_worksheet(name).write_column(
                0, 0, ["text", *map("Text {}".format, range(count))]
            )
    page = open_page(project, "sample")
    user.picks(path)
    click(page, "Draw from a file…")
    pick_reading(page, "'new'")
    assert "of 7 items" in words(page)
