import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from annotool.gui.importing import ImportWizard
from tests.formats.saved import save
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
    shown,
    words,
)
from tests.projects import rows_of

LABELS = "item,text,annotator,label\n1,<b>One</b>,ana,x\n1,<b>One</b>,b2,y\n1,<b>One</b>,b2,x\n"


@pytest.fixture
def open_wizard(open_window, project, tmp_path):
    def run(content=None):
        window = open_window(project)
        window.view.workspace.import_files([save(tmp_path, content)] if content else [])
        settle()
        [wizard] = shown(window, ImportWizard)
        return wizard

    return run


def test_everything_shows_before_anything_is_written(open_wizard, project, user, tmp_path):
    wizard = open_wizard()
    assert not wizard.action_button.isEnabled()
    user.picks(save(tmp_path, LABELS))
    click(wizard, "Add files…")
    assert "2 annotators, 1 item, long table" in words(wizard)
    assert cells(named(wizard, "Preview"))[0] == ["1", "<b>One</b>", "ana", "x"]
    open_tab(wizard, "Details (1 to note)")
    assert cells(named(wizard, "The files' records")) == [
        ["Kept", "2"],
        ["Replaced by a later row, kept as history", "1"],
    ]
    assert not len(project.items)
    window = wizard.parentWidget().window()
    click(wizard, "Import")
    assert rows_of(project.answers()) == {("1", "ana", "x"), ("1", "b2", "x")}
    assert not shown(window, ImportWizard)
    assert "Added 1 item, 2 answers." in words(window)


def test_columns_are_mapped_where_the_file_leaves_them_open(open_wizard, project):
    wizard = open_wizard("ana,1,x\nben,1,y\nana,2,y\nben,2,y\n")
    assert "no header" in words(wizard) and "--" not in words(wizard)
    assert not wizard.action_button.isEnabled()
    open_tab(wizard, "Columns")
    for number, role in ((1, "Annotator"), (2, "Item id"), (3, "Answers")):
        choose(wizard, f"Read column {number} as", role)
    click(wizard, "Import")
    assert ("2", "ben", "y") in rows_of(project.answers())


def test_a_column_is_taken_off_the_annotators(open_wizard, project):
    wizard = open_wizard("id,Ana,Ben,checked\n1,yes,no,yes\n2,no,no,yes\n")
    open_tab(wizard, "Columns")
    choose(wizard, "Read checked as", "Field of the item")
    click(wizard, "Import")
    assert (project.annotators, project.item("1").fields) == (["Ana", "Ben"], {"checked": "yes"})


def test_a_question_is_answered_in_the_settings(open_wizard, project):
    wizard = open_wizard("item,A,B\n1,low,NA\n2,high,high\n")
    assert "labels.csv, line 2: 'NA' may be a label" in words(wizard)
    choose(wizard, "NA cells", "No answer")
    choose(wizard, "Kind", "Rating")
    fill(wizard, "Task", "risk")
    press(fill(wizard, "Labels", "low, high"), "Return")
    assert not len(project.items)
    click(wizard, "Import")
    assert (project.task("risk").kind, project.task().label_names) == ("rating", ("low", "high"))


def test_an_annotator_is_mapped_to_one_of_the_project(open_wizard, project):
    project.setup.add_annotator("ben")
    wizard = open_wizard(LABELS)
    open_tab(wizard, "Annotators")
    table = named(wizard, "Annotators' names")
    click_cell(table, 1, 1)
    editor = table.indexWidget(table.currentIndex())
    editor.setAccessibleName("Name")
    press(fill(table, "Name", "ben"), "Return")
    QApplication.processEvents()
    settle()
    assert cells(table) == [["ana", "ana", "new"], ["b2", "ben", "in the project"]]
    click(wizard, "Import")
    assert sorted(project.annotators) == ["ana", "ben"]


def test_cancelling_writes_nothing(open_wizard, project):
    click(open_wizard(LABELS), "Cancel")
    assert not len(project.items) and not project.tasks


def test_rare_options_wait_until_they_are_asked_for(open_wizard):
    wizard = open_wizard("id,text\n1,One text\n2,Another text\n")
    assert "Encoding" not in words(wizard)
    click(wizard, "More options")
    assert "Encoding" in words(wizard)
    click(wizard, "Cancel")


def test_an_open_table_offers_readings_to_preview_and_pick(open_wizard, project):
    wizard = open_wizard("A,B,C\n2,0,0\n0,2,0\n1,1,0\n0,0,2\n0,1,1\n2,0,0\n")
    readings = named(wizard, "Possible readings")
    assert "Vote counts" in readings.item(0).text()
    assert not wizard.action_button.isEnabled()
    for row, outcome in ((1, "3 annotators, 6 items, wide"), (0, "12 votes, 6 items, vote counts")):
        spot = readings.visualItemRect(readings.item(row)).center()
        QTest.mouseClick(readings.viewport(), Qt.MouseButton.LeftButton, pos=spot)
        settle()
        assert outcome in words(wizard)
    click(wizard, "Import")
    assert len(project.items) == 6


def test_documents_are_split_on_request(open_wizard, project):
    wizard = open_wizard("id,text\nd,It rains. We stay in.\n")
    choose(wizard, "Split into", "Sentences")
    settle()
    assert "2 items" in words(wizard)
    wizard.action_button.click()
    settle()
    assert list(project.items.texts) == ["It rains. ", "We stay in."]
