"""The loop between lead and annotator: redos, questions, practice and a second package."""

from dataclasses import replace

import polars as pl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTableView

from annotool import Project, Span
from annotool.gui.widgets.markdown import MarkdownView
from annotool.workflow.desk.item_names import code_of
from tests.desks import furnish
from tests.gui.driving import (
    cells,
    choose,
    click,
    click_cell,
    fill,
    named,
    return_to,
    settle,
    trigger,
    words,
)
from tests.gui.hands import press, write
from tests.projects import rows_of, task_of

TOPIC = task_of("category", ["x", "y"], "topic", file_order=True)
MARKS = task_of("spans", ["A"], "marks", file_order=True)


def act(parent, caption):
    """The first entry of that name, which is the one for the selected items."""
    button = named(parent, "Act on items")
    button.menu().aboutToShow.emit()
    trigger(button, caption)


def test_selected_items_go_back_and_come_first_at_the_desk(project, open_window, user):
    furnish(project, TOPIC, texts=4).team.assign("ann")
    desk = project.desk("ann")
    for _ in range(3):
        desk.answer("x")
    view = open_window(project, "items").view
    named(view.page, "Items", QTableView).setFocus()
    press("Down Shift+Down")

    def write_the_message(dialog):
        assert "Send 2 items back" in words(dialog)
        QTest.keyClicks(named(dialog, "Message"), "<b>Irony</b> is y")
        click(dialog, "Send back")

    user.does(write_the_message)
    act(view.page, "Send back…")
    view.workspace.go_to("annotate")
    return_to(view)
    write("ann\r")
    assert {"Item i1", "Your earlier answer", "1 of 4 done"} <= set(words(view.page).splitlines())
    assert "Your lead writes: <b>Irony</b> is y" in words(view.page)
    press("2 1")
    assert "Item i3" in words(view.page)
    assert "earlier answer" not in words(view.page)
    assert [(r.purpose.word, r.answer.value) for r in project.history("i1")][1:] == [("redo", "y")]
    assert [(r.purpose.word, r.answer.value) for r in project.history("i2")][1:] == [("redo", "x")]


def test_the_items_behind_a_figure_can_be_assigned_after_seeing_the_counts(
    project, open_page, user
):
    furnish(project, TOPIC, texts=5).team.assign("A,B", items=["i0", "i1"])
    page = open_page(project, "team")
    click_cell(named(page, "Batches", QTableView), 0, 4)

    def look_at_the_counts(dialog):
        fill(dialog, "New annotators", "C")
        named(dialog, "Annotators per item").setValue(3)
        choose(dialog, "Step", "Share items out")
        assert [row[1:] for row in cells(named(dialog, "Counts"))] == [
            ["0", "2"],
            ["0", "2"],
            ["1", "1"],
        ]
        assert len(project.team.batches()) == 1
        fill(dialog, "Batch name", "One more")
        click(dialog, "Assign")

    user.does(look_at_the_counts)
    act(page.window(), "Assign…")
    assert [(b.name, b.left) for b in project.team.status().batches][1:] == [("One more", 1)]


def test_a_reply_and_a_second_batch_reach_a_package(project, open_window, user, tmp_path):
    furnish(project, TOPIC, texts=3).team.assign("ann", items=["i0", "i1"])
    first = project.team.pack_all(["ann"], tmp_path)[0].path
    window = open_window(Project.open(first), "annotate")
    press("Ctrl+Shift+M")
    write("x or y?\r")
    press("1")
    project.team.merge(first)
    press("2")
    window.close()

    page = open_window(project, "team").view.page

    def reply(dialog):
        settle()
        assert "ann asks: x or y?" in words(dialog)
        QTest.keyClicks(named(dialog, "Message"), "It is y.")
        click(dialog, "Reply")
        click(dialog, "Close")

    user.does(reply)
    click(page, "Inbox (1)")
    project.setup.change_task("topic", guidelines="Irony is y.")
    project.team.assign("ann")
    second = project.team.pack_all(["ann"], tmp_path)[0].path

    page = open_window(Project.open(second), "annotate").view.page
    assert "1 of 3 done" in words(page)
    click(page, "Bring them in")
    assert "2 of 3 done" in words(page)
    assert "The guidelines have changed. Your lead has replied to you." in words(page)

    def read_the_news(dialog):
        assert "Added\nIrony is y." in words(dialog)
        click(dialog, "Go to the item")

    user.does(read_the_news)
    click(page, "See what is new")
    return_to(page)
    assert "Your lead replies: It is y." in words(page)
    assert "have changed" not in words(page)
    press("2 1")
    project.team.merge(second)
    assert sorted(rows_of(project.answers())) == [
        ("i0", "ann", "y"),
        ("i1", "ann", "y"),
        ("i2", "ann", "x"),
    ]
    assert project.history("i0")[-1].purpose.word == "redo"


def test_practice_waits_on_the_right_answer_and_each_batch_has_its_tasks(project, open_page, user):
    furnish(project, TOPIC, MARKS, texts=3).gold.decide("i2", "y", reason="Irony.", task="topic")
    project.team.assign("ann", items=["i0"], task="marks")
    page = open_page(project, "team")

    def ask_for_practice(dialog):
        choose(dialog, "Step", "Practice")
        choose(dialog, "Tasks", "topic")
        assert "has 1 item with known gold" in words(dialog)
        named(dialog, "Practice items").setValue(1)
        click(dialog, "Assign")

    user.does(ask_for_practice)
    click(page, "Assign…")
    page = open_page(project, "annotate")
    write("ann\r")
    assert "Irony." not in words(page)
    press("1 2")
    assert {"Item i2", "Irony.", "The right answer"} <= set(words(page).splitlines())
    press("Return 0")
    assert rows_of(project.answers("marks")) == {("i0", "ann", ())}
    assert [revision.answer.value for revision in project.history("i2", "topic")] == ["x"]


def test_an_id_that_tells_the_label_is_shown_as_a_code_that_the_lead_can_find(project, open_window):
    project.import_data(pl.DataFrame({"id": ["x/1", "y/2"], "text": ["One", "Two"]}), as_="items")
    project.setup.add_task("topic", "category", ["x", "y"], file_order=True)
    page = open_window(project, "items").view.page
    fill(page, "Search ids, texts and fields", code_of("y/2"))
    press("Return")
    assert [row[0] for row in cells(named(page, "Items", QTableView))] == ["y/2"]
    page = open_window(project, "annotate").view.page
    write("ann\r")
    assert f"Item {code_of('x/1')}" in words(page)


def test_items_are_retired_and_restored_from_the_list(project, open_page, user):
    page = open_page(furnish(project, TOPIC, texts=3), "items")
    user.confirms()
    act(page, "Retire…")
    assert [row[0] for row in cells(named(page, "Items", QTableView))] == ["i1", "i2"]
    choose(page, "Show", "Retired")
    assert "1 retired item" in words(page)
    act(page, "Restore")
    choose(page, "Show", "All items")
    assert "3 items" in words(page).splitlines()


def test_team_excludes_and_unassigns(project, open_page, user):
    furnish(project, TOPIC, texts=3).team.assign("A,B")
    page = open_page(project, "team")
    user.confirms()
    user.confirms()
    trigger(named(page, "Take back"), "Exclude an annotator…")
    rows = cells(named(page, "Annotators", QTableView))
    assert [row[:3] for row in rows] == [["A (excluded)", "0", "0"], ["B", "0", "3"]]
    user.does(lambda dialog: (choose(dialog, "Annotator", "B"), click(dialog, "Unassign")))
    trigger(named(page, "Take back"), "Unassign…")
    assert "Unassigned items\n3" in words(page)


def test_the_adjudicator_reads_the_guidelines_and_sends_the_item_back(project, open_page, user):
    furnish(project, replace(TOPIC, guidelines="Irony is y."), texts=1)
    for name, value in ("Ax", "By"):
        project.desk(name).answer(value)
    page = open_page(project, "gold")
    press("Ctrl+G")
    assert named(page, "Guidelines", MarkdownView).toPlainText() == "Irony is y."

    def only_for_a(dialog):
        QTest.keyClicks(named(dialog, "Message"), "Irony?")
        choose(dialog, "With the label", "x")
        click(dialog, "Send back")

    user.does(only_for_a)
    act(page, "Send back…")
    assert [person.redos for person in project.team.status().annotators] == [1, 0]


def test_after_a_split_only_the_spans_of_that_label_need_work(project, open_page):
    furnish(project, task_of("spans", ["A", "B"], "marks", file_order=True), texts=2)
    desk, spans = project.desk("ann"), (Span(0, 4, "A"), Span(5, 11, "B"))
    for _ in range(2):
        desk.answer(spans)
    project.setup.split_label("marks", "A", ["C", "D"])
    page = open_page(project, "annotate")
    write("ann\r")
    [news] = page.desk_view.desk.news.tasks
    assert [change.code for change in news.labels] == ["label_gone", "label_new", "label_new"]
    press("Return")
    assert "The label 'A' is retired" in words(page)
    press("Ctrl+Down 1 Return Ctrl+K")
    assert project.history("i0")[-1].answer.value == (Span(0, 4, "C"), spans[1])
    assert project.history("i1")[-1].answer.state.name == "SKIPPED"
