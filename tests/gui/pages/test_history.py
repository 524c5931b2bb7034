"""Taking steps back in the window."""

import pytest
from PySide6.QtCore import Qt

from annotool.gui import corrections
from annotool.gui.editors.choices import Chip, Choices
from annotool.gui.widgets.table import DataTable
from tests.gui.driving import (
    cells,
    choose,
    click,
    click_cell,
    fill,
    named,
    open_tab,
    settle,
    shown,
    trigger,
    words,
)
from tests.projects import rows_of

LABELS = "id,text,Ana,Bo\n1,Lovely\u00a0staff,pos,pos\n2,Cold soup,neg,neg\n3,It was fine,pos,neg\n"


@pytest.fixture
def study(project, tmp_path):
    (tmp_path / "labels.csv").write_text(LABELS, encoding="utf-8")
    project.import_data(tmp_path / "labels.csv")
    return project


def test_an_import_is_undone_and_brought_back(study, open_page, user, tmp_path):
    (tmp_path / "wrong.csv").write_text("item,annotator,label\n1,Cy,neg\n")
    study.import_data(tmp_path / "wrong.csv")
    study.corrections.retire_items("3")
    page = open_page(study, "history")
    assert cells(page.table)[1][3] == "Imported wrong.csv: 1 answer"
    click_cell(page.table, 1, 3)
    user.confirms()
    click(page, "Undo…")
    assert (study.annotators, cells(page.table)[2][4]) == (["Ana", "Bo"], "undone")
    click_cell(page.table, 2, 3)
    user.confirms()
    click(page, "Bring back…")
    assert study.annotators == ["Ana", "Bo", "Cy"]


def test_later_work_is_named_in_place_of_a_question(study, open_page):
    study.setup.rename_label(None, "pos", "good")
    study.setup.rename_label(None, "good", "great")
    page = open_page(study, "history")
    click_cell(page.table, 1, 3)
    click(page, "Undo…")
    assert "operation 3 (Renamed the label 'good' to 'great')" in words(page)


def test_a_split_lists_the_answers_and_the_desk_offers_the_new_labels(study, open_window, user):
    view = open_window(study, "setup").view
    named(view.page, "Labels").choose("neg")

    def split(dialog):
        settle()
        assert len(cells(named(dialog, "Answers with this label", DataTable))) == 3
        fill(dialog, "Into", "sad")
        dialog.action_button.click()
        assert "at least two" in words(dialog)
        named(dialog, "Into").setPlainText("sad\nangry")
        dialog.action_button.click()

    user.does(split)
    click(view.page, "Split…")
    assert study.task().retired_labels == {"neg"}
    view.workspace.remember("annotator", "Ana")
    view.go_to("annotate")
    settle()
    offered = {chip.name for chip in shown(shown(view.page, Choices)[0], Chip)}
    assert {"sad", "angry", "pos"} <= offered and "neg" not in offered


def test_a_label_is_retired_and_restored(study, open_page, user):
    page = open_page(study, "setup")
    named(page, "Labels").choose("neg")
    user.confirms()
    click(page, "Retire…")
    assert [batch.name for batch in study.team.batches()] == ["Redo 1"]
    click(page, "Restore")
    assert not study.task().retired_labels


def test_a_task_is_archived_and_brought_back(study, open_page, user):
    page = open_page(study, "setup")
    open_tab(page, "Task")
    user.confirms()
    click(page, "Archive task…")
    assert study.tasks == []
    trigger(named(page, "Archived tasks"), "Bring back label")
    assert len(rows_of(study.answers())) == 6


def test_an_edit_keeps_the_characters_that_it_does_not_touch(study, open_page, user):
    page = open_page(study, "items")

    def append(dialog):
        named(dialog, "Text").appendPlainText("Thanks")
        dialog.action_button.click()

    user.does(append)
    corrections.edit_text(page.workspace, page, "1")
    settle()
    assert study.item("1").text == "Lovely\u00a0staff\nThanks"


def test_excluding_hands_the_items_on_and_unassigning_takes_them_back(study, open_page, user):
    study.team.assign(["Ana", "Bo", "Cy"], per_item=3, items=["1"])
    page = open_page(study, "items")

    def exclude(dialog):
        fill(dialog, "Reason", "too fast")
        named(dialog, "Hand their items to").item(1).setCheckState(Qt.CheckState.Checked)
        dialog.action_button.click()

    def unassign(dialog):
        choose(dialog, "Batch", "In place of Bo")
        assert "This would take back 2 assignments" in words(dialog)
        dialog.action_button.click()

    user.does(exclude)
    corrections.exclude(page.workspace, page, "Bo")
    settle()
    assert study.corrections.excluded() == {"Bo": "too fast"}
    user.does(unassign)
    corrections.unassign(page.workspace, page)
    settle()
    assert study.log().operations[-1].summary == "Took back 2 assignments in “In place of Bo”"
