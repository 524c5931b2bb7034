import pytest

from annotool.gui.workspace import Change
from annotool.model.items import Items
from annotool.workflow import browsing
from tests.gui.driving import (
    cells,
    choose,
    click,
    click_cell,
    fill,
    named,
    open_tab,
    press,
    settle,
    words,
)
from tests.gui.studies import label_study
from tests.projects import answers_of, store, task_of


@pytest.fixture
def page(project, open_page):
    return open_page(label_study(project), "items")


def ids(page):
    return [row[0] for row in cells(page.browser.table)]


def test_items_are_listed_with_their_votes(page):
    assert cells(page.browser.table) == [
        ["a", "<b>one</b>", "2× <s>x</s>"],
        ["b", "two", "1× <s>x</s> · 1× R&D"],
        ["c", "trois", ""],
    ]
    assert "ann, bob" in words(page)


def test_search_and_filters_narrow_the_list(page):
    press(fill(page, "Search ids, texts and fields", "T"), "Return")
    assert ids(page) == ["b", "c"]
    choose(page, "Show", "Disputed")
    assert ids(page) == ["b"]
    assert "1 of 3 items" in words(page)
    choose(page, "Label", "$5 or $6")
    assert "No item matches" in words(page)
    click(page, "Show all items")
    assert ids(page) == ["a", "b", "c"]


def test_a_changed_answer_shows_in_the_history_of_the_item_still_chosen(project, page):
    click_cell(page.browser.table, 1, 0)
    change = answers_of(project.task(), [("b", "ann", "R&D")])
    page.operations.write(lambda project: store(project, change), Change.ANSWERS)
    settle()
    assert cells(page.browser.table)[1][2] == "2× R&D"
    open_tab(page, "History")
    assert "ann · replaced\n<s>x</s>" in words(page)
    open_tab(page, "Fields")
    assert "from\ny" in words(page)


def test_the_task_chooser_switches_the_answers(project, open_page):
    store(label_study(project), answers_of(task_of("rating", name="fit"), [("c", "ann", 4)]))
    page = open_page(project, "items")
    choose(page, "Task", "fit")
    assert [row[2] for row in cells(page.browser.table)] == ["", "", "4"]


def test_only_the_rows_in_sight_are_read(project, open_page, monkeypatch):
    items = Items([f"item {n}" for n in range(5000)])
    store(project, answers_of(task_of(labels=["x"]), [("item 4999", "ann", "x")], items))
    fetched, read = [], browsing.items.read
    monkeypatch.setattr(browsing.items, "read", lambda tx, n: fetched.extend(n) or read(tx, n))
    page = open_page(project, "items")
    press(named(page, "Items"), "Ctrl+End")
    assert page.browser.table.current_row == 4999
    assert "ann" in words(page.browser)
    assert len(fetched) < 300


def test_an_empty_project_says_what_to_do(project, open_page):
    page = open_page(project, "items")
    assert "Bring in your texts" in words(page)
    assert named(page, "Import files…").isEnabled()


def test_a_reload_shows_what_another_program_added(project, page):
    store(project, answers_of(project.task(), [("new", "ann", "R&D")]))
    press(page, "F5")
    assert ids(page) == ["a", "b", "c", "new"]
