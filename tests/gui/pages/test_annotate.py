import sqlite3
from dataclasses import replace

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QListView

from annotool import Attribute, Relation, RelationType, Span
from annotool.gui.editors.text_view import TextView
from annotool.gui.pages.annotate import saving
from annotool.gui.resuming import resume_desk
from annotool.gui.widgets import progress
from annotool.gui.widgets.markdown import MarkdownView
from annotool.model.task import Label, Task
from annotool.storage import sqlite
from tests.desks import assign, furnish
from tests.gui.driving import choose, click, named, settle, shown, trigger, words
from tests.gui.hands import press, write
from tests.projects import rows_of, task_of

TOPIC = task_of("category", ["x", "y"], "topic", file_order=True)
MARKS = task_of("spans", ["A"], "marks", file_order=True)
TITLE = task_of("text", name="title", file_order=True)
FIRST_WORD = (Span(0, 4, "A"),)


@pytest.fixture
def sit_down(project, open_page):
    def sit_down(*tasks, texts=4):
        page = open_page(furnish(project, *tasks, texts=texts), "annotate")
        write("ann\r")
        return page

    return sit_down


def saved(project, task=None):
    return {item: value for item, _, value in rows_of(project.answers(task))}


def on_desk(page):
    return page.desk_view.desk.item.id


def test_details_of_spans_are_undone_step_by_step_and_kept_as_a_draft(project, sit_down):
    details = {"attributes": (Attribute("id", "text"),), "relations": (RelationType("of"),)}
    page = sit_down(replace(MARKS, **details))
    press("Right 1 Right 1 @ 1 A B Return > Left Return")
    first, second = Span(0, 4, "A"), Span(5, 11, "A")
    named_second = second._replace(attributes={"id": "ab"})
    whole = (first, named_second._replace(relations=[Relation("of", first)]))
    for earlier in [whole, (first, named_second), (first, second)]:
        assert page.desk_view.form.values() == {"marks": earlier}
        press("Ctrl+Z")
    press("Ctrl+Y Ctrl+Y Ctrl+Y")
    trigger(named(page, "ann"), "Stop annotating")
    write("ann\r")
    assert page.desk_view.form.values() == {"marks": whole}
    press("Return")
    assert saved(project) == {"i0": whole}


def test_find_searches_the_text_first_and_then_ones_answers(sit_down):
    view = sit_down(MARKS).desk_view
    press("Ctrl+F")
    assert view.form.active.search.field.hasFocus()
    press("Ctrl+F")
    assert view.panel.isAncestorOf(QApplication.focusWidget())


def test_an_empty_project_says_what_to_do_next(project, open_page):
    assert "First import some texts" in words(open_page(project, "annotate"))
    assert "There is no task yet" in words(open_page(furnish(project, texts=1), "annotate"))


def test_the_next_annotator_sees_nothing_of_the_last(project, sit_down):
    page = sit_down(TOPIC)
    press("1 2")
    trigger(named(page, "ann"), "Stop annotating")
    assert page.workspace.annotator is None
    write("bob\r")
    press("Ctrl+F")
    assert (on_desk(page), page.desk_view.form.values()) == ("i0", {})
    assert "Your answers will be here" in words(page)


def test_a_launch_resumes_at_the_desk_that_opened_beforehand(project, sit_down, open_window):
    assert resume_desk(project.location) is None
    page = sit_down(TOPIC, MARKS)
    trigger(named(page, "Tasks"), "Only topic")
    press("1")
    resumed, window = resume_desk(project.location), open_window()
    window.show_project(project)
    window.view.workspace.resumed_desk = resumed
    settle()
    assert window.view.page.desk_view.desk is resumed.result()
    press("2")
    assert saved(project, "topic") == {"i0": "x", "i1": "y"}
    trigger(named(window, "ann"), "Stop annotating")
    assert resume_desk(project.location) is None


def test_skip_unsure_and_note(project, sit_down):
    page = sit_down(TOPIC)
    press("Ctrl+K Ctrl+M")
    write("1 or 2?")
    press("Ctrl+U Return 2")
    [revision] = project.history("i1")
    assert (revision.answer.unsure, revision.answer.note) == (True, "1 or 2?")
    assert saved(project) == {"i0": None, "i1": "y"}
    assert (named(page, "Note").text(), named(page, "Unsure").isChecked()) == ("", False)
    assert "2 of 4 done  ·  1 skipped" in words(page)


def test_undo_and_redo_go_item_by_item(project, sit_down):
    page = sit_down(TOPIC)
    press("1 2 Ctrl+Z Ctrl+Z")
    assert (saved(project), on_desk(page)) == ({}, "i0")
    press("Ctrl+Y")
    assert (saved(project), on_desk(page)) == ({"i0": "x"}, "i1")


def test_undo_takes_back_edits_first_and_leaves_undone_spans_to_be_mended(project, sit_down):
    page = sit_down(MARKS)
    press("Right 1 Right 1 Ctrl+Z Return")
    assert saved(project) == {"i0": FIRST_WORD}
    press("Ctrl+Z")
    assert (saved(project), page.desk_view.form.values()) == ({}, {"marks": FIRST_WORD})
    assert "Not saved yet" in words(page)


def test_undoing_a_skip_brings_back_the_work_that_it_passed_over(project, sit_down):
    page = sit_down(MARKS)
    press("Right 1 Ctrl+K")
    assert saved(project) == {"i0": None}
    press("Ctrl+Z")
    assert page.desk_view.form.values() == {"marks": FIRST_WORD}


def test_a_repeat_looks_like_any_other_item(project, open_page):
    assign(furnish(project, TOPIC, texts=2), "ann", first=[0, 1], second=[0])
    page = open_page(project, "annotate")
    write("ann\r")
    press("1 2 Ctrl+F")
    assert (on_desk(page), page.desk_view.form.values()) == ("i0", {})
    assert {"Item i0", "2 of 3 done", "1 item"} <= set(words(page).splitlines())
    assert "Saved" not in words(page).splitlines()


def test_undo_reaches_the_last_save_from_an_empty_text_box(project, sit_down):
    page = sit_down(TITLE)
    write("Hi\r")
    press("Ctrl+Z")
    assert (saved(project), page.desk_view.form.values()) == ({}, {"title": "Hi"})


def test_several_tasks_are_answered_in_turn_and_saved_together(project, sit_down):
    page = sit_down(TOPIC, TITLE, MARKS)
    press("Right 1 Return 2")
    assert saved(project, "topic") == {}
    write("Hi 1\r")
    assert [saved(project, t)["i0"] for t in ("marks", "topic", "title")] == [
        FIRST_WORD,
        "y",
        "Hi 1",
    ]
    press("Tab 1 Ctrl+Return")
    assert on_desk(page) == "i1"
    assert "Mark a span, or press 0" in words(page)
    trigger(named(page, "Tasks"), "Only topic")
    press("Return")
    assert saved(project, "topic") == {"i0": "y", "i1": "x"}


def test_a_starting_text_is_not_saved_unseen_by_a_click_on_the_last_task(project, sit_down):
    page = sit_down(task_of("text", name="fix", start_from="text", file_order=True), TOPIC)
    click(page, "y")
    assert saved(project, "fix") == {}
    press("Return Return")
    assert (saved(project, "fix"), saved(project, "topic")) == (
        {"i0": "Text number 0"},
        {"i0": "y"},
    )


def test_arrows_move_between_items_but_not_while_writing(sit_down):
    page = sit_down(TOPIC, TITLE)
    press("Right Right Left")
    assert on_desk(page) == "i1"
    press("Tab Left Right Right Ctrl+M Right")
    assert on_desk(page) == "i1"
    press("Ctrl+K")
    assert on_desk(page) == "i2"


def test_half_made_work_survives_moving_about_and_closing(project, sit_down, open_page):
    page = sit_down(MARKS)
    press("Alt+Right Right 1 Alt+Right")
    click(page, "1 unsaved")
    assert page.desk_view.form.values() == {"marks": FIRST_WORD}
    press("Alt+Right")
    assert page.window().close()
    assert saved(project) == {}
    open_page(project, "annotate")
    press("Return")
    assert saved(project) == {"i1": FIRST_WORD}


def test_a_failed_save_keeps_the_answer_with_the_cause_and_a_retry(project, sit_down, monkeypatch):
    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 0.01)
    page = sit_down(MARKS)
    other = sqlite3.connect(project.location, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    press("Right 1 Return")
    assert "locked by another program" in words(page)
    assert (on_desk(page), page.desk_view.form.values()) == ("i0", {"marks": FIRST_WORD})
    other.close()
    click(page, "Try again")
    assert saved(project) == {"i0": FIRST_WORD}
    assert "locked" not in words(page)


def test_keys_pressed_while_a_save_waits_label_nothing(project, sit_down, monkeypatch):
    monkeypatch.setattr(saving, "_SECONDS", 0)
    page = sit_down(TOPIC)
    other = sqlite3.connect(project.location, isolation_level=None)
    other.execute("BEGIN IMMEDIATE")
    for key in "1222":
        QTest.keyClick(page.window().windowHandle(), key)
    other.close()
    settle()
    assert (saved(project), on_desk(page)) == ({"i0": "x"}, "i1")


def test_reloading_brings_new_labels_and_keeps_the_work_in_hand(project, sit_down):
    page = sit_down(MARKS)
    press("Right 1")
    project.setup.rename_label("marks", "A", "B")
    press("F5")
    assert page.desk_view.form.values() == {"marks": (Span(0, 4, "B"),)}


def test_a_key_held_down_labels_one_item(project, sit_down):
    sit_down(TOPIC)
    write("1")
    write("111", held=True)
    assert saved(project) == {"i0": "x"}


def test_my_answers_are_filtered_and_lead_back_to_their_item(project, sit_down):
    page = sit_down(TOPIC, texts=["<s>Red</s> fox", "Grey wolf", "Red deer", "Bear"])
    press("1 1 2 Ctrl+F")
    write("red\r")
    rows = named(page, "My answers", QListView).model()
    assert [rows.index(n).data() for n in range(rows.rowCount())] == [
        "Red deer\ny",
        "<s>Red</s> fox\nx",
    ]
    choose(page, "With the label", "x")
    press("Down Return 2")
    assert saved(project) == {"i0": "y", "i1": "x", "i2": "y"}
    assert on_desk(page) == "i3"


def test_guidelines_and_descriptions_show_beside_the_named_fields(project, open_page):
    labels = (Label("<s>x</s>", "R&D &amp; *more*"), Label("$5 or $6", "1. a_b_c"))
    task = Task("t", "category", labels, fields=("premise", "hypothesis"), guidelines="Be **fair**")
    furnish(project, task, texts=[None], premise=["P"], hypothesis=["H"], gold=["secret"])
    page = open_page(project, "annotate")
    write("ann\r")
    assert [view.document.text for view in shown(page, TextView)] == ["P", "H"]
    assert named(page, "Guidelines", MarkdownView).toPlainText().splitlines() == [
        "Be fair",
        "Labels",
        "<s>x</s>: R&D &amp; *more*",
        "$5 or $6: 1. a_b_c",
    ]


def test_the_question_mark_shows_the_keys(sit_down, user):
    sit_down(MARKS)
    user.confirms()
    write("?")
    assert "Remove the picked span" in user.read[0]
    assert "Skip" in user.read[0]


def test_the_first_frame_of_an_item_shows_all_of_its_text(sit_down):
    page = sit_down(MARKS, TOPIC, texts=["Short.", "A longer text. " * 25])
    press("0")
    QTest.keyClick(page.window().windowHandle(), "1")
    [view] = shown(page, TextView)
    assert view.document.height > 150
    assert view.verticalScrollBar().maximum() == 0


def test_many_tasks_and_a_long_item_fit_a_small_screen(sit_down):
    more = [task_of("multilabel", "abcdefghijkl", f"task {n}") for n in range(8)]
    page = sit_down(MARKS, TITLE, *more, texts=["Many words. " * 5000])
    assert page.window().size().toTuple() == (1280, 720)
    assert shown(page, TextView)[0].height() > 100


def test_the_keys_work_after_a_slow_opening(project, sit_down, monkeypatch):
    monkeypatch.setattr(progress, "SHOW_AFTER_MS", 0)
    sit_down(TOPIC)
    assert QApplication.focusWindow()
    press("1")
    assert saved(project) == {"i0": "x"}


def test_an_item_that_changed_on_the_desk_is_shown_again_and_not_saved(project, sit_down, tmp_path):
    page = sit_down(TOPIC)
    item = page.desk_view.desk.item
    (tmp_path / "fixed.csv").write_text(f'id,text\n{item.id},"{item.text} Fixed."\n')
    project.import_data(tmp_path / "fixed.csv", as_="items")
    write("1")
    settle()
    assert "Not saved. This item was changed" in words(page)
    assert (saved(project), page.desk_view.desk.item.text) == ({}, f"{item.text} Fixed.")
    write("2")
    settle()
    assert saved(project) == {item.id: "y"}
